"""Sites shared between workers through Redis Streams."""

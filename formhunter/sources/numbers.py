"""Sets and counts of records' numbers, in a few bytes each: a listing may have millions."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator

_BLOCK = 1024
_PLACES = 128


class NumberSet:
    """A set of numbers from 0 up, as blocks of bits."""

    __slots__ = ("_blocks", "_size")

    def __init__(self, numbers: Iterable[int] = ()) -> None:
        self._blocks: dict[int, int] = {}
        self._size = 0
        self.update(numbers)

    def add(self, number: int) -> None:
        block, bit = number // _BLOCK, 1 << number % _BLOCK
        if not (bits := self._blocks.get(block, 0)) & bit:
            self._blocks[block] = bits | bit
            self._size += 1

    def update(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self.add(number)

    def issuperset(self, numbers: Iterable[int]) -> bool:
        return all(number in self for number in numbers)

    def __len__(self) -> int:
        return self._size

    def __contains__(self, number: int) -> bool:
        return bool(self._blocks.get(number // _BLOCK, 0) >> number % _BLOCK & 1)

    def __iter__(self) -> Iterator[int]:
        for block, bits in self._blocks.items():
            while bits:
                highest = bits.bit_length() - 1
                yield block * _BLOCK + highest
                bits ^= 1 << highest

    def __le__(self, other: "NumberSet") -> bool:
        return len(self & other) == len(self)

    def __and__(self, other: "NumberSet") -> "NumberSet":
        theirs = other._blocks
        return self._of({at: bits & theirs.get(at, 0) for at, bits in self._blocks.items()})

    def __or__(self, other: "NumberSet") -> "NumberSet":
        ours = self._blocks
        return self._of(ours | {at: bits | ours.get(at, 0) for at, bits in other._blocks.items()})

    @classmethod
    def _of(cls, blocks: dict[int, int]) -> "NumberSet":
        numbers = cls()
        numbers._blocks, numbers._size = blocks, sum(bits.bit_count() for bits in blocks.values())
        return numbers


class Counts:
    """How many records each number stands for. That is seldom more than one."""

    __slots__ = ("_further", "numbers")

    def __init__(self) -> None:
        self.numbers = NumberSet()
        """Those that stand for any."""
        self._further: Counter[int] = Counter()

    def __getitem__(self, number: int) -> int:
        return 1 + self._further.get(number, 0) if number in self.numbers else 0

    def add(self, number: int) -> None:
        if number in self.numbers:
            self._further[number] += 1
        else:
            self.numbers.add(number)

    def total(self) -> int:
        return len(self.numbers) + self._further.total()

    def __or__(self, other: "Counts") -> "Counts":
        """The greater count for each number."""
        both = Counts()
        both.numbers, both._further = self.numbers | other.numbers, self._further | other._further
        return both

    def __le__(self, other: "Counts") -> bool:
        return self.numbers <= other.numbers and self._further <= other._further


class Places:
    """The order in which numbers first came."""

    __slots__ = ("_blocks", "numbers")

    def __init__(self) -> None:
        self.numbers = NumberSet()
        self._blocks: dict[int, array[int]] = {}

    def add(self, number: int) -> bool:
        """Give a number the next place. False if it has one."""
        if number in self.numbers:
            return False
        if (block := number // _PLACES) not in self._blocks:
            self._blocks[block] = array("I", [0]) * _PLACES
        self._blocks[block][number % _PLACES] = len(self.numbers)
        self.numbers.add(number)
        return True

    def __getitem__(self, number: int) -> int:
        """The place, from 0, of a number that has been added."""
        return self._blocks[number // _PLACES][number % _PLACES]

"""Each change to the queue is one Lua script, so a worker that dies leaves none half made.

A site is in exactly one place: a stream (waiting, or pending for a worker), `later`, `aside`, or
the counts of `done`. `suspects` is the stream for sites that have outlived two workers.

Some feeds are stored only when their worker ends. Until then, the worker's list in `unstored` has
its finished sites, and `writers` has the time at which it was last heard of.
"""

GROUP = "workers"
PLACES = ("rules", "known", "sites", "suspects", "later", "aside", "done", "writers", "unstored")
KEYS = {place: f"formhunter:{{queue}}:{place}" for place in PLACES}

_SHARED = f"""
local {", ".join(PLACES)} = unpack(KEYS)
local group = '{GROUP}'
local function now() local t = redis.call('TIME') return t[1] + t[2] / 1e6 end
local function append(stream, name, message)
  redis.call('XADD', stream, '*', 'site', name, 'message', message)
end
local function add_from(first)
  local added = 0
  for i = first, #ARGV, 2 do
    if redis.call('SADD', known, ARGV[i]) == 1 then
      redis.call('HDEL', aside, ARGV[i])
      append(sites, ARGV[i], ARGV[i + 1])
      added = added + 1
    end
  end
  return added
end
local function remove(stream, id)
  redis.call('XACK', stream, group, id)
  redis.call('XDEL', stream, id)
end
local function owns(worker, stream, id)
  return #redis.call('XPENDING', stream, group, id, id, 1, worker) == 1
end
local function release(name)
  if redis.call('HGET', rules, 'repeats') == '1' then redis.call('SREM', known, name) end
end
local function set_aside(name, message, reason, detail)
  release(name)
  redis.call('HSET', aside, name, cjson.encode({{message=message, reason=reason, detail=detail}}))
end
local function forget_writer(worker, is_stored)
  local list = unstored .. ':' .. worker
  for _, text in ipairs(is_stored and {{}} or redis.call('LRANGE', list, 0, -1)) do
    local place, name, message, reason = unpack(cjson.decode(text))
    if place == 'done' and redis.call('HINCRBY', done, reason, -1) < 1 then
      redis.call('HDEL', done, reason)
    end
    if place == 'done' or redis.call('HDEL', aside, name) == 1 then
      append(sites, name, message)
    end
  end
  redis.call('UNLINK', list)
  redis.call('ZREM', writers, worker)
end
"""
# ARGV: the rules, as names and values
CREATE = """
if redis.call('EXISTS', rules) == 0 then
  redis.call('XGROUP', 'CREATE', sites, group, 0, 'MKSTREAM')
  redis.call('XGROUP', 'CREATE', suspects, group, 0, 'MKSTREAM')
  redis.call('HSET', rules, unpack(ARGV))
end
"""
# ARGV: names and messages
ADD = "return add_from(1)"
# ARGV: worker, how many, lease in ms, whether it may take a suspect
TAKE = """
local worker, room, lease, taken = ARGV[1], tonumber(ARGV[2]), ARGV[3], {}
local function keep(stream, entry)
  taken[#taken + 1] = {stream, entry[1], entry[2][2], entry[2][4] or ''}
end
local function read(stream, count)
  if count < 1 then return end
  local found = redis.call(
    'XREADGROUP', 'GROUP', group, worker, 'COUNT', count, 'STREAMS', stream, '>')
  for _, entry in ipairs(found and found[1][2] or {}) do keep(stream, entry) end
end
local function abandoned(stream)
  local first = redis.call('XPENDING', stream, group, 'IDLE', lease, '-', '+', 1)[1]
  if not first then return {} end
  return redis.call('XAUTOCLAIM', stream, group, worker, lease, first[1], 'COUNT', room)[2]
end

-- A worker that is cut off from Redis lives on for five leases.
redis.call('ZADD', writers, 'XX', now(), worker)
for _, dead in ipairs(redis.call('ZRANGEBYSCORE', writers, '-inf', now() - 6 * lease / 1000)) do
  forget_writer(dead, false)
end
for _, message in ipairs(redis.call('ZRANGEBYSCORE', later, '-inf', now(), 'LIMIT', 0, 100)) do
  append(sites, cjson.decode(message).name, message)
  redis.call('ZREM', later, message)
end
for _, entry in ipairs(abandoned(suspects)) do
  set_aside(entry[2][2], entry[2][4], 'worker_died', 'three workers were lost while they had it')
  remove(suspects, entry[1])
end
for _, entry in ipairs(abandoned(sites)) do
  local deliveries = redis.call('XPENDING', sites, group, entry[1], entry[1], 1)[1][4]
  if deliveries > 2 then
    append(suspects, entry[2][2], entry[2][4])
    remove(sites, entry[1])
  else
    keep(sites, entry)
  end
end
if ARGV[4] == '1' then read(suspects, math.min(1, room - #taken)) end
read(sites, room - #taken)
local left = redis.call('XLEN', sites) + redis.call('XLEN', suspects) + redis.call('ZCARD', later)
local silent = redis.call('ZCOUNT', writers, '-inf', now() - lease / 2000)
return {left + silent, taken}
"""
# ARGV: worker, then streams and IDs. JUSTID keeps a renewal from counting as a delivery.
RENEW = """
redis.call('ZADD', writers, 'XX', now(), ARGV[1])
local kept = {}
for i = 2, #ARGV, 2 do
  local is_ours = owns(ARGV[1], ARGV[i], ARGV[i + 1])
  if is_ours then redis.call('XCLAIM', ARGV[i], group, ARGV[1], 0, ARGV[i + 1], 'JUSTID') end
  kept[#kept + 1] = is_ours and 1 or 0
end
return kept
"""
# ARGV: worker, stream, ID, where it goes, name, message, reason, detail, delay,
# whether its lines are yet to be stored, then as ADD
FINISH = """
local worker, stream, id, place, name, message, reason, detail, delay = unpack(ARGV, 1, 9)
if not owns(worker, stream, id) then return 0 end
add_from(11)
if ARGV[10] == '1' then
  local taken = redis.call('XRANGE', stream, id, id)[1][2][4]
  redis.call('RPUSH', unstored .. ':' .. worker, cjson.encode({place, name, taken, reason}))
  redis.call('ZADD', writers, now(), worker)
end
if place == 'later' then
  redis.call('ZADD', later, now() + delay, message)
elseif place == 'aside' then
  set_aside(name, message, reason, detail)
else
  redis.call('HINCRBY', done, reason, 1)
  release(name)
end
remove(stream, id)
return 1
"""
# ARGV: worker, whether its feeds are stored
LEAVE = """
forget_writer(ARGV[1], ARGV[2] == '1')
for _, stream in ipairs({sites, suspects}) do
  for _, pending in ipairs(redis.call('XPENDING', stream, group, '-', '+', 1000000, ARGV[1])) do
    for _, entry in ipairs(redis.call('XRANGE', stream, pending[1], pending[1])) do
      append(stream, entry[2][2], entry[2][4])
    end
    remove(stream, pending[1])
  end
  redis.call('XGROUP', 'DELCONSUMER', stream, group, ARGV[1])
end
"""
# ARGV: names
PUT_BACK = """
local count = 0
for _, name in ipairs(ARGV) do
  local entry = redis.call('HGET', aside, name)
  if entry then
    redis.call('SADD', known, name)
    append(sites, name, cjson.decode(entry).message)
    count = count + redis.call('HDEL', aside, name)
  end
end
return count
"""


def whole(script: str) -> str:
    return _SHARED + script

-- ARGV: the key of the caller's notes, a slot in it, the commit's number, the notes' lifetime in seconds,
-- then for each write: partition, lease, record, and usage as 'pool=amount pool=amount'.
-- Returns a position for each write.

local notes, slot, number = ARGV[1], ARGV[2], ARGV[3]
local FIRST, STEP = 5, 4

local positions, has_records = {}, false
for index = FIRST, #ARGV, STEP do
  local partition = ARGV[index]
  if fenced(partition, ARGV[index + 1]) then
    return refuse_lease()
  end
  if ARGV[index + 2] ~= '' then
    has_records = true
    -- These fail now, with nothing written, if a key has the wrong type.
    redis.call('LLEN', key(partition, 'log'))
    redis.call('HGET', key(partition, 'state'), 'head')
  end
  positions[#positions + 1] = '0'
end
if not has_records then
  return positions
end

-- The caller gave this commit up and used its slot again. The later commit's note must stay.
local note = redis.call('HGET', notes, slot)
if note and tonumber(string.match(note, '^%d+')) >= tonumber(number) then
  return refuse_lease()
end

for write = 1, #positions do
  local partition, _, record, usage = unpack(ARGV, FIRST + (write - 1) * STEP, FIRST + write * STEP - 1)
  if record ~= '' then
    local state = key(partition, 'state')
    redis.call('RPUSH', key(partition, 'log'), record)
    positions[write] = digits(redis.call('HINCRBY', state, 'head', '1'))
    for pool, amount in string.gmatch(usage, '(%d+)=(%S+)') do
      redis.call('HINCRBY', state, 'usage:' .. pool, amount)
    end
  end
end
redis.call('HSET', notes, slot, number .. ' ' .. table.concat(positions, ' '))
redis.call('EXPIRE', notes, ARGV[4])
return positions

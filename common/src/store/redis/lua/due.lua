-- ARGV: the time, the most ids for one lease, then partitions and leases. Returns a list of ids for each.

local lists = {}
for index = 3, #ARGV, 2 do
  local partition, ids = ARGV[index], {}
  if not fenced(partition, ARGV[index + 1]) then
    ids = redis.call('ZRANGEBYSCORE', key(partition, 'timers'), '-inf', ARGV[1], 'LIMIT', 0, ARGV[2])
  end
  lists[#lists + 1] = ids
end
return lists

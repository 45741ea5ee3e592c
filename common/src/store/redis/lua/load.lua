-- ARGV: partition, lease, ids. Returns a snapshot or nil for each id.

if fenced(ARGV[1], ARGV[2]) then
  return refuse_lease()
end

local snapshots, found = key(ARGV[1], 'snapshots'), {}
for first = 3, #ARGV, CHUNK do
  local chunk = redis.call('HMGET', snapshots, unpack(ARGV, first, math.min(first + CHUNK - 1, #ARGV)))
  for _, snapshot in ipairs(chunk) do
    found[#found + 1] = snapshot
  end
end
return found

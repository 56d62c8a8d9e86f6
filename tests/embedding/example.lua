-- Both builds of examples/host learn, and agree. The static one has no path on which to find anything.
local scratch = require "tests.support.scratch"

local function run(command)
  local output, errors, status = scratch.run(command)
  assert(status == 0, errors)
  return output
end

local output = run(arg[1] .. "/host")
assert(run("LUA_PATH_5_4= LUA_CPATH_5_4= " .. arg[1] .. "/host-static") == output, "the two builds differ")
assert(tonumber(output:match("over (%d+) frames")) > 2, output)
assert(tonumber(output:match("([%d.]+)%% of the actions")) < 5, output)
print "example: both builds agree"

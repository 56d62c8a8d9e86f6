-- Starts ranks on this machine alone: they talk through shared memory, and to mpirun on the loopback.
local scratch = require "tests.support.scratch"

local is_root = scratch.run("id -u") == "0\n"

return function(count)
  return ("mpirun %s--oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -n %d"):format(
    is_root and "--allow-run-as-root " or "", count)
end

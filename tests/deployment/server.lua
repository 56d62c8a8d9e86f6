-- Runs a host in a folder of its own, for as long as a function takes.
local compat = require "pacile.support.compat"
local scratch = require "tests.support.scratch"

local server = {}

-- The shell stops the host once its input closes, so even a run that is killed leaves nothing behind.
local GUARD = [[
cd %s || exit
trap : INT TERM HUP
%s < /dev/null > log 2>&1 &
host=$!
echo $host > pid
cat > /dev/null
kill $host 2> /dev/null
wait $host]]

function server.output_of(command)
  local output, errors, status = scratch.run(command)
  assert(status == 0, ("%s\n%s%s"):format(command, output, errors))
  return output, errors
end

local function pid_in(folder)
  return scratch.run("cat " .. scratch.quote(folder:path("pid"))):match("^(%d+)\n")
end

local function is_running(pid)
  return scratch.run("ps -o stat= -p " .. pid):find("^ *[^ Z]") ~= nil
end

-- The host and its workers.
local function family(pid)
  return pid .. " " .. scratch.run("pgrep -P " .. pid):gsub("\n", " ")
end

-- Nothing is sent to an address until one of the host's own processes listens there.
local function listens(pid, address)
  for line in server.output_of("ss -Hlnp --tcp --unix"):gmatch("[^\n]+") do
    for member in (line:find(" " .. address .. " ", 1, true) and family(pid) or ""):gmatch("%d+") do
      if line:find("pid=" .. member .. ",", 1, true) then
        return true
      end
    end
  end
  return false
end

-- A port of 127.0.0.1 that nothing is using, below those that the kernel hands out.
function server.free_address()
  local taken = server.output_of("ss -Han --tcp")
  for port = 20000 + math.random(10000), 32000 do
    if not taken:find(":" .. port .. " ", 1, true) then
      return "127.0.0.1:" .. port
    end
  end
  error("no free port")
end

function server.resident_kilobytes(pid)
  local total = 0
  for size in server.output_of("ps -o rss= " .. family(pid)):gmatch("%d+") do
    total = total + size
  end
  return total
end

local function wait_for(folder, address)
  for _ = 1, 600 do
    local pid = pid_in(folder)
    if pid and listens(pid, address) then
      return pid
    elseif pid and not is_running(pid) then
      break
    end
    os.execute("sleep 0.05")
  end
  error(("the host did not listen at %s:\n%s"):format(address, scratch.read(folder:path("log"))))
end

-- Starts the command, calls use(pid) once it listens at the address, and stops it.
function server.with(folder, command, address, use)
  os.remove(folder:path("pid"))
  local members
  compat.closing(assert(io.popen(GUARD:format(scratch.quote(folder.root), command), "w")), function()
    local pid = wait_for(folder, address)
    use(pid)
    members = family(pid)
  end)
  for pid in members:gmatch("%d+") do
    assert(not is_running(pid), "a process of the host is still running")
  end
end

return server

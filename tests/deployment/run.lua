-- Usage: run.lua BUILD REQUESTS HOST...
-- Starts each of examples/hosts, and checks its answers to real requests against the library's.
local cjson = require "cjson"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local server = require "tests.deployment.server"

local output_of, quote = server.output_of, scratch.quote
local REQUESTS = math.tointeger(tonumber(arg[2]))
-- Heaps move by a few pages. A leak of one small allocation in each of 100,000 requests would be three times this.
local MOST_GROWTH_KB = 1024
-- glibc gives each of HAProxy's threads an arena, and Lua's one heap drifts between them, so that resident memory
-- swings by 3 MB either way. In one arena that is never trimmed, only a leak moves it.
local STEADY_HEAP = "env GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.trim_threshold=1073741824 "

local folder = scratch.folder()
local inside = "cd " .. quote(folder.root) .. " && "
output_of("cp examples/hosts/train.lua examples/hosts/*/* " .. quote(folder.root))
output_of(inside .. scratch.lua .. " train.lua")
local orders, notes = assert(pacile.load(folder:path("orders.json"))), assert(pacile.load(folder:path("notes.json")))
local payments = assert(pacile.load(folder:path("payments.json")))

-- Some lack a cell, and some have a country that the model has not seen.
local cases, posts, verdicts, rng = {}, {}, {}, pacile.rng(2)
for index = 1, 1000 do
  local row = {
    amount = math.floor(rng:uniform() * 4000) / 4,
    age = index % 10 > 0 and math.floor(rng:uniform() * 365) or nil,
    country = ({ "de", "fr", "nz", "us", "jp" })[index // 3 % 5 + 1],
  }
  local path = ("/?amount=%s&country=%s%s"):format(row.amount, row.country, row.age and "&age=" .. row.age or "")
  cases[index] = { row = row, path = path, verdict = orders:answer(row) }
  -- Its verdict is that of the same line in a file.
  local body = cjson.encode { id = index, order = { amount = index % 7 > 0 and row.amount or tostring(row.amount) },
    customer = { age = row.age or cjson.null, country = row.country } }
  local class = payments:predict(assert(pacile.data.parse(body, { like = payments, format = "jsonl" }))):get(1, 1)
  posts[index] = { path = "/", body = body, verdict = payments.class_names[class] }
  verdicts[cases[index].verdict], verdicts["posted " .. posts[index].verdict] = true, true
end
assert(verdicts.accept and verdicts.review and verdicts["posted accept"] and verdicts["posted review"],
  "the cases must have both verdicts")

local function lines_of(line_of, list)
  local lines = {}
  for index, case in ipairs(list or cases) do
    lines[index] = line_of(case, index) .. "\n"
  end
  return table.concat(lines)
end

local function load_with_wrk(address, requests, least)
  local paths = folder:write("paths", lines_of(function(case)
    return ("%s %s %s"):format(case.verdict, case.path, case.body or "")
  end, requests))
  local total, seconds = 0, 0
  while total < least do
    local report = output_of(("wrk -t4 -c4 -d1s -s tests/deployment/wrk.lua http://%s -- %s"):format(address,
      quote(paths)))
    local answered, wrong = report:match("answered (%d+), wrong (%d+)")
    assert(wrong == "0" and answered ~= "0", report)
    total, seconds = total + answered, seconds + 1
  end
  return total, seconds
end

local function check_web_server(file, command, requests, unreadable)
  local address, report = server.free_address(), nil
  folder:write(file, (scratch.read(folder:path(file)):gsub("127%.0%.0%.1:8080", address)))
  server.with(folder, STEADY_HEAP .. command, address, function(pid)
    local function replies(list)
      local settings = folder:write("urls", lines_of(function(case, index)
        return ('%snoproxy = *\nmax-time = 60\nwrite-out = " %%{http_code}\\n"\nurl = http://%s%s%s'):format(
          index > 1 and "next\n" or "", address, case.path, case.body and "\ndata = " .. case.body or "")
      end, list))
      return output_of("curl -q -sS -K " .. quote(settings))
    end
    assert(replies(requests) == lines_of(function(case) return case.verdict .. " 200" end, requests))
    for _, request in ipairs(unreadable) do
      assert(replies({ request }):find(" 400\n$"))
    end
    load_with_wrk(address, requests, REQUESTS // 2)
    local before = server.resident_kilobytes(pid)
    local answered, seconds = load_with_wrk(address, requests, REQUESTS)
    local after = server.resident_kilobytes(pid)
    report = ("%d requests in %d s, none wrong; %d kB resident before, %d after"):format(answered, seconds, before,
      after)
    assert(after - before <= MOST_GROWTH_KB, report)
  end)
  return report
end

local checks = {}

function checks.haproxy()
  return check_web_server("haproxy.cfg", "haproxy -W -f haproxy.cfg", cases,
    { { path = "/?amount=plenty" }, { path = "/" } })
end

function checks.nginx()
  return check_web_server("nginx.conf", 'nginx -p "$PWD" -e stderr -c nginx.conf', posts,
    { { path = "/", body = '{"order":{"amount":"plenty"}}' }, { path = "/", body = '{"amount":5}' }, { path = "/" } })
end

function checks.redis()
  local socket = folder:path("redis.socket")
  server.with(folder, "redis-server --port 0 --save '' --unixsocket " .. quote(socket), socket, function()
    local client = "redis-cli -s " .. quote(socket)
    local loaded = output_of(inside .. "sh library.sh orders.lua | " .. client .. " -x FUNCTION LOAD REPLACE")
    assert(loaded == "orders\n", loaded)
    folder:write("rows", lines_of(function(case, index)
      return ("HSET order:%d amount %s country %s%s"):format(index, case.row.amount, case.row.country,
        case.row.age and " age " .. case.row.age or "")
    end))
    folder:write("calls", lines_of(function(_, index) return "FCALL verdict 1 order:" .. index end))
    output_of(inside .. client .. " < rows")
    local answers = output_of(inside .. client .. " < calls")
    assert(answers == lines_of(function(case) return case.verdict end), answers:sub(1, 300))
    output_of(client .. " HSET order:1 amount plenty")
    assert(output_of(client .. " FCALL verdict 1 order:1"):find("must be a number"))
    assert(output_of(client .. " FCALL verdict 1 absent"):find("no such key"))
  end)
  return #cases .. " calls, none wrong"
end

function checks.neovim()
  local texts = { "The parser CRASHES on a date", "it might add a café menu", "where is the report?", "", "zzz" }
  local socket, labelled = folder:path("nvim.socket"), {}
  for index, text in ipairs(texts) do
    labelled[index] = notes:answer(text) .. ": " .. text .. "\n"
  end
  assert(table.concat(labelled):find("^bug: .*\nidea: .*\nquestion: "))
  folder:write("notes.txt", table.concat(texts, "\n") .. "\n")
  local nvim = 'env XDG_CACHE_HOME="$PWD" XDG_DATA_HOME="$PWD" XDG_STATE_HOME="$PWD" nvim --clean --headless -n '
  server.with(folder, nvim .. "--listen " .. quote(socket) .. " notes.txt", socket, function()
    output_of(inside .. "timeout 60 " .. nvim .. "--server " .. quote(socket) .. " --remote-expr "
      .. quote "execute(['source label.lua', 'edit notes.txt', '%Label', 'write'])" .. " < /dev/null")
  end)
  assert(scratch.read(folder:path("notes.txt")) == table.concat(labelled), scratch.read(folder:path("notes.txt")))
  return #texts .. " lines labelled, none wrong"
end

function checks.static()
  local script = folder:write("static.lua", ('print(require("pacile").decode(%q):export())'):format(orders:encode()))
  assert(output_of(quote(arg[1] .. "/static_host") .. " " .. quote(script)) == orders:export() .. "\n")
  return "the same export, without io"
end

for _, name in ipairs { table.unpack(arg, 3) } do
  print(name .. ": " .. assert(checks[name], "there is no such host")())
end

-- wrk's script: sends the requests of a file of "answer path body" lines in turn, and counts the wrong answers.
-- Each thread has one connection, so a response is to its last request.
-- luacheck: std luajit, globals wrk setup init request response done answered wrong
local threads, requests, answers, last = {}, {}, {}, 0

function setup(thread)
  threads[#threads + 1] = thread
end

function init(arguments)
  answered, wrong = 0, 0
  for line in io.lines(arguments[1]) do
    local answer, path, body = line:match("^(%S+) (%S+) (.*)$")
    requests[#requests + 1] = body == "" and wrk.format("GET", path) or wrk.format("POST", path, {}, body)
    answers[#answers + 1] = answer
  end
end

function request()
  last = last % #requests + 1
  return requests[last]
end

function response(status, _, body)
  answered, wrong = answered + 1, wrong + (status == 200 and body == answers[last] and 0 or 1)
end

function done(summary)
  local errors = summary.errors
  local all_answered, all_wrong = 0, errors.connect + errors.read + errors.write
  for _, thread in ipairs(threads) do
    all_answered, all_wrong = all_answered + thread:get("answered"), all_wrong + thread:get("wrong")
  end
  print(("answered %d, wrong %d"):format(all_answered, all_wrong))
end

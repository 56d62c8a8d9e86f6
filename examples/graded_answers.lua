-- Grades a language model's answers, and finds the confidence below which a person should look.
-- Usage: lua5.4 examples/graded_answers.lua [--csv]      With --csv, it only prints the graded answers.
local pacile = require "pacile"

local rng = pacile.rng(1)

-- Stands in for a call to your model: its answer to a sum, and how sure it says that it is.
local function ask(topic, a, b)
  local ease = (topic == "addition" and 3.5 or 1.5) + 2 * rng:normal()
  local is_right = rng:uniform() < 1 / (1 + math.exp(-ease))
  local answer = (topic == "addition" and a + b or a * b) + (is_right and 0 or rng:integer(1, 9))
  return ("It is %d."):format(answer), 1 / (1 + math.exp(-ease - 1 - 0.5 * rng:normal()))
end

-- The loss of one answer: 0 if it is right, and 1 if it is wrong.
local function grade(reply, truth)
  return tonumber(reply:match("%d+")) == truth and 0 or 1
end

local lines = { "topic,confidence,wrong" }
for question = 1, 4000 do
  local topic, a, b = rng:uniform() < 0.6 and "addition" or "multiplication", rng:integer(2, 999), rng:integer(2, 999)
  local reply, confidence = ask(topic, a, b)
  lines[question + 1] = ("%s,%.3f,%d"):format(topic, confidence, grade(reply, topic == "addition" and a + b or a * b))
end
local text = table.concat(lines, "\n")
if arg[1] == "--csv" then
  return print(text)
end

local graded = assert(pacile.data.parse(text, { row_loss = "wrong", score = "confidence" }))
local gate, certificate = pacile.certify(graded, { goal = { error = 0.05 } })
print(certificate)
for _, confidence in ipairs { 0.6, 0.99 } do
  print(("At a confidence of %s: %s"):format(confidence, gate:answer { confidence = confidence } and "send it"
    or "a person should look"))
end

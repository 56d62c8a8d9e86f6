-- Seeded messages on three topics, and wide sparse rows, for the specs.
local pacile = require "pacile"

local messages = { TOPICS = { "billing", "delivery", "login" } }

messages.KEYWORDS = {
  { "invoice", "refund", "charged", "price" },
  { "parcel", "courier", "late", "tracking" },
  { "password", "locked", "username", "reset" },
}
local FILLERS = { "my", "the", "is", "please", "help", "why", "was", "again", "today", "I", "can't", "what", "now?" }

-- Two keywords among fillers. With the chance `noise`, the topic that is returned is a random one.
function messages.draw(rng, noise)
  local topic, words = rng:integer(1, 3), {}
  for place = 1, 5 do
    local from = place % 2 == 0 and messages.KEYWORDS[topic] or FILLERS
    words[place] = from[rng:integer(1, #from)]
  end
  return table.concat(words, " "), rng:uniform() < (noise or 0) and rng:integer(1, 3) or topic
end

function messages.lists(count, seed, noise)
  local rng, texts, topics = pacile.rng(seed or 1), {}, {}
  for row = 1, count do
    texts[row], topics[row] = messages.draw(rng, noise)
  end
  return texts, topics
end

function messages.data(count, seed, noise)
  local texts, topics = messages.lists(count, seed, noise)
  return pacile.data.new { texts = texts, y = topics, class_names = messages.TOPICS }
end

function messages.csv(count)
  local texts, topics = messages.lists(count)
  for row, text in ipairs(texts) do
    texts[row] = ("%s,%s\n"):format(text, messages.TOPICS[topics[row]])
  end
  return "message,topic\n" .. table.concat(texts)
end

-- Two classes. A row has `cells` ones among `width` columns, most of them in its class's half. Column j is at
-- j · stride.
function messages.wide(rows, width, cells, stride, seed)
  local rng, x, y = pacile.rng(seed or 1), {}, {}
  for row = 1, rows do
    x[row], y[row] = {}, rng:integer(1, 2)
    for _ = 1, cells do
      local half = rng:uniform() < 0.85 and y[row] or 3 - y[row]
      x[row][(2 * rng:integer(1, width // 2) - 2 + half) * (stride or 1)] = 1
    end
  end
  return pacile.data.new { x = pacile.matrix.sparse(x, width * (stride or 1)), y = y, class_names = { "a", "b" } }
end

return messages

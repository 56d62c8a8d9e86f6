-- Typed commands with their slots. "blues" is a genre after "play some" and a room after "the", so context counts.
local pacile = require "pacile"

local commands = {}

local GENRES = { { "jazz" }, { "blues" }, { "hard", "rock" }, { "acid", "jazz" } }
local ROOMS = { { "kitchen" }, { "living", "room" }, { "blues" }, { "hall" } }

local function say(tokens, tags, words, slot)
  for place, word in ipairs(words) do
    tokens[#tokens + 1], tags[#tags + 1] = word, slot and (place == 1 and "B-" or "I-") .. slot or "O"
  end
end

-- With `noise`, that share of the commands has its room left untagged.
function commands.lists(count, seed, noise)
  local rng, all_tokens, all_tags = pacile.rng(seed), {}, {}
  for row = 1, count do
    local tokens, tags = {}, {}
    say(tokens, tags, { "user" .. rng:integer(1, 1000), "play", "some" })
    say(tokens, tags, GENRES[rng:integer(1, #GENRES)], "genre")
    if rng:uniform() < 0.7 then
      say(tokens, tags, { "in", "the" })
      say(tokens, tags, ROOMS[rng:integer(1, #ROOMS)], rng:uniform() >= (noise or 0) and "room")
    end
    all_tokens[row], all_tags[row] = tokens, tags
  end
  return all_tokens, all_tags
end

function commands.data(count, seed, noise)
  local tokens, tags = commands.lists(count, seed, noise)
  return pacile.data.new { tokens = tokens, tags = tags }
end

function commands.conll(count, seed)
  local tokens, tags = commands.lists(count, seed)
  local lines = {}
  for row, words in ipairs(tokens) do
    for place, word in ipairs(words) do
      lines[#lines + 1] = word .. " " .. tags[row][place]
    end
    lines[#lines + 1] = ""
  end
  return table.concat(lines, "\n") .. "\n"
end

return commands

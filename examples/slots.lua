-- Fills the slots of a typed command, such as "play some jazz in the kitchen", with a bound on how often it errs.
-- Usage: slots.lua [WORD...]
local pacile = require "pacile"

local PATTERNS = {
  "play some GENRE in the ROOM",
  "put on GENRE in the ROOM at TIME",
  "in the ROOM play GENRE please",
  "dim the ROOM lights at TIME",
  "wake me at TIME with some GENRE",
}
local FILLERS = {
  GENRE = { "jazz", "blues", "hard rock", "folk", "drum and bass", "garage", "house music", "opera" },
  ROOM = { "kitchen", "living room", "garage", "hall", "guest house", "study", "attic" },
  TIME = { "noon", "7 pm", "half past 6", "10", "dawn", "a quarter to 9" },
}

-- Made-up commands stand in for a log of real ones. A slot's first word is tagged B, and its others I.
local rng, tokens, tags = pacile.rng(1), {}, {}
for row = 1, 600 do
  tokens[row], tags[row] = {}, {}
  for part in PATTERNS[rng:integer(1, #PATTERNS)]:gmatch("%S+") do
    local fillers, prefix = FILLERS[part], "B-"
    for word in (fillers and fillers[rng:integer(1, #fillers)] or part):gmatch("%S+") do
      table.insert(tokens[row], word)
      table.insert(tags[row], fillers and prefix .. part:lower() or "O")
      prefix = "I-"
    end
  end
end

-- A command is understood only if every tag is right. So few patterns repeat, and copies must stay on one side.
local data = pacile.data.new { tokens = tokens, tags = tags }
local model, certificate = pacile.certify(data, { loss = pacile.loss.sequence {}, groups = "duplicates" })
print(certificate)

local function slots_of(words)
  local slots = {}
  for place, tag in ipairs(model:answer(words)) do
    local prefix, slot = tag:match("^([BI])%-(.+)")
    if slot then
      slots[slot] = prefix == "I" and slots[slot] .. " " .. words[place] or words[place]
    end
  end
  return slots
end

local commands = { "play some jazz in the kitchen", "put on garage in the garage at half past 8",
  "play some bossa nova in the cellar" }
for _, command in ipairs(arg and arg[1] and { table.concat(arg, " ") } or commands) do
  local words = {}
  for word in command:gmatch("%S+") do
    words[#words + 1] = word
  end
  local slots = slots_of(words)
  print(("\n%s\n  genre: %s; room: %s; time: %s"):format(command, slots.genre or "-", slots.room or "-",
    slots.time or "-"))
end

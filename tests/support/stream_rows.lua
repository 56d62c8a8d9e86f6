-- Seeded tables and sentences for the checks of streaming.
local pacile = require "pacile"

local rows = { HEADER = "a,b,colour,class", READ = { target = "class" } }

local COLOURS = { "red", "green", "blue" }

-- The class follows a curved rule, with noise.
function rows.lines(count, seed)
  local rng, lines = pacile.rng(seed or 1), {}
  for row = 1, count do
    local a, b, colour = rng:normal(), rng:normal(), rng:integer(1, 3)
    local score = a + (colour - 2) + (a * b > 0 and 1 or -1) + 0.3 * rng:normal()
    lines[row] = ("%.5f,%.5f,%s,%s"):format(a, b, COLOURS[colour], score > 0 and "yes" or "no")
  end
  return lines
end

function rows.text(lines, first, last, header)
  return (header or rows.HEADER) .. "\n" .. table.concat(lines, "\n", first or 1, last or #lines) .. "\n"
end

function rows.data(count, seed)
  return assert(pacile.data.parse(rows.text(rows.lines(count, seed)), rows.READ))
end

-- A function for pacile.certify that gives a data set in batches of one size.
function rows.batches(data, size)
  return function()
    local done = 0
    return function()
      local chosen = {}
      for row = done + 1, math.min(done + size, data:size()) do
        chosen[#chosen + 1] = row
      end
      done = done + #chosen
      return chosen[1] and data:select(chosen)
    end
  end
end

-- CoNLL text in which each of many names is a place, a person or neither, as only the name itself tells.
function rows.sentences(count, seed)
  local rng, lines = pacile.rng(seed or 1), {}
  for _ = 1, count do
    for _ = 1, 3 do
      local word = rng:integer(1, 120)
      local name = ("%x"):format(word * 2654435761 % 1000003):gsub("%d", "q")
      lines[#lines + 1] = ("%s%d %s"):format(name, word, ({ "O", "B-place", "B-person" })[word % 7 % 3 + 1])
    end
    lines[#lines + 1] = ""
  end
  return table.concat(lines, "\n")
end

return rows

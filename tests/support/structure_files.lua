-- A file for each structure. Its rows have a user, a region, and another model's outputs with a score. `write` gives
-- the text, the rows as `answer` takes them, and that model's loss on each, by a count of its own.
local item_rows = require "tests.support.item_rows"
local pacile = require "pacile"
local treebank = require "tests.support.treebank"

local function region_of(row)
  return row % 3 == 0 and "north" or "south"
end

local function user_of(row)
  return "u" .. (row + 1) // 2
end

-- The places from the highest score to the lowest.
local function falling(items)
  local places = {}
  for place = 1, #items do
    places[place] = place
  end
  table.sort(places, function(a, b) return items[a].other > items[b].other end)
  return places
end

local function graded(loss_of)
  return function(count, seed)
    local items, y = item_rows.graded(count, seed, function(signal, rng)
      return { signal = signal, other = signal + 0.3 * rng:uniform() }
    end)
    local losses = {}
    for row, own in ipairs(items) do
      for _, item in ipairs(own) do
        item.region = region_of(row)
      end
      losses[row] = loss_of(falling(own), y[row])
    end
    return "search,user,region,signal,other,grade\n" .. item_rows.lines(items, y, function(row, item, grade)
      return ("q%d,%s,%s,%.17g,%.17g,%d"):format(row, user_of(row), item.region, item.signal, item.other, grade)
    end), items, losses
  end
end

local function ndcg_loss(places, grades)
  local sorted, found, best = { table.unpack(grades) }, 0, 0
  table.sort(sorted, function(a, b) return a > b end)
  for rank, place in ipairs(places) do
    found = found + (2 ^ grades[place] - 1) / math.log(rank + 1)
    best = best + (2 ^ sorted[rank] - 1) / math.log(rank + 1)
  end
  return best > 0 and 1 - found / best or 0
end

local function choice_loss(places, grades)
  return grades[places[1]] > 0 and grades[places[1]] == math.max(table.unpack(grades)) and 0 or 1
end

-- Two invoices and two payments, of which the first with the first is true in even rows.
local function paired(count, seed)
  local rng, lines, rows, losses = pacile.rng(seed), { "search,user,region,invoice,payment,signal,other,grade" }, {}, {}
  for row = 1, count do
    local lead, doubt = 0, rng:uniform()
    rows[row] = { {}, {} }
    for left = 1, 2 do
      for right = 1, 2 do
        local grade = (left + right + row + 1) % 2
        local item = { signal = grade * doubt + rng:uniform(), region = region_of(row) }
        item.other = item.signal + 0.3 * rng:uniform()
        rows[row][left][right], lead = item, lead + (2 * grade - 1) * item.other
        lines[#lines + 1] = ("q%d,%s,%s,i%d,p%d,%.17g,%.17g,%d"):format(row, user_of(row), item.region, left, right,
          item.signal, item.other, grade)
      end
    end
    losses[row] = lead > 0 and 0 or 1
  end
  return table.concat(lines, "\n") .. "\n", rows, losses
end

-- The other parser hangs the last word of some sentences on the first, and mostly knows when.
local function parsed(count, seed, given)
  local rng, lines, losses = pacile.rng(seed), {}, {}
  local tokens, trees = treebank.lists(count, seed, 0.2)
  for row, words in ipairs(tokens) do
    local tags, blank, heads, is_wrong = words.columns[1], {}, {}, rng:uniform() < 0.4
    words.fields = { region = region_of(row), other = rng:uniform() + (is_wrong and 0 or 0.7) }
    lines[#lines + 1] = row % 2 == 1 and "# newdoc id = " .. user_of(row) or nil
    lines[#lines + 1] = ("# region = %s\n# other = %.17g"):format(words.fields.region, words.fields.other)
    for place, word in ipairs(words) do
      local tree = trees[row]
      blank[place], heads[place] = "_", tostring(is_wrong and place == #words and 1 or tree[place])
      lines[#lines + 1] = table.concat({ place, word, word, tags[place], "_", "_", tree[place], tree.labels[place],
        heads[place], tree.labels[place] }, "\t")
    end
    lines[#lines + 1], losses[row] = "", is_wrong and 1 / #words or 0
    words.columns = { { table.unpack(words) }, tags, blank, blank, given and heads or nil,
      given and trees[row].labels or nil }
  end
  return table.concat(lines, "\n") .. "\n", tokens, losses
end

local function of_items(name, write, goal, own)
  own.read = own.read or { query = "search", target = "grade" }
  own.name, own.write, own.goal, own.extension = name, write, goal, "csv"
  own.ungrouped, own.grouped, own.given = { groups = false, ignore = "user" }, { groups = "user" }, { score = "other" }
  return own
end

local STRUCTURE = "tests/support/best_two.lua"

return {
  of_items("a ranking", graded(ndcg_loss), 0.02, { header = "query,score,rank" }),
  of_items("a choice", graded(choice_loss), 0.08,
    { loss = pacile.loss.choice {}, flags = "--loss choice", header = "query,score,chosen" }),
  of_items("a matching", paired, 0.15,
    { read = { query = "search", target = "grade", pair = { "invoice", "payment" } }, header = "query,score,chosen" }),
  of_items("a user's structure", graded(dofile(STRUCTURE).value), 0.1,
    { loss = pacile.loss.structure(dofile(STRUCTURE)), structure = STRUCTURE, header = "query,score,output" }),
  { name = "a tree", write = parsed, goal = 0.07, extension = "conllu", read = { target = "HEAD" },
    ungrouped = { groups = false }, grouped = {}, given = { predicted = { "DEPS", "MISC" }, score = "other" },
    header = "# newdoc id = u1" },
}

-- Files whose rows depend on each other, or give the answer away, certified with no option; and files that only look
-- so, whose bounds must stay tight. The truth is the loss on a file of the whole population.
local pacile = require "pacile"

local files = {}

local POPULATION, source = 1200, pacile.rng(23)

local function cells(numbers, noise, rng)
  local texts = {}
  for column, number in ipairs(numbers) do
    texts[column] = ("%.4f"):format(number + (noise and noise * rng:normal() or 0))
  end
  return table.concat(texts, ",")
end

local function population(make)
  local list = {}
  for index = 1, POPULATION do
    list[index] = make(index)
  end
  return list
end

local function point(threshold)
  local x = source:normal(1, 5):row(1)
  return { x = x, y = x[1] + 1.2 * source:normal() > threshold and "yes" or "no" }
end

local points = population(function() return point(0) end)
local rare_points = population(function() return point(1.7) end)

local function date(day)
  return ("2024-%02d-%02d"):format(day // 28 + 1, day % 28 + 1)
end

-- Reading the population takes longer than a trial, so models with the same columns share one reading.
local readings = {}
local function read_for(model, text)
  local columns = table.concat(model.feature_names, ",") .. table.concat(model.class_names or {}, ",")
  readings[text] = readings[text] or {}
  readings[text][columns] = readings[text][columns] or assert(pacile.data.parse(text, { like = model }))
  return readings[text][columns]
end

-- `write(member, number, rng)` gives the lines of one draw, and `whole` those that the truth is measured on.
local function problem(fields)
  local write, all = fields.write, { fields.header }
  for index, member in ipairs(fields.members) do
    all[#all + 1] = (fields.whole or write)(member, index, source)[1]
  end
  fields.truth = fields.truth or table.concat(all, "\n")
  fields.read = fields.read or { target = "y" }
  fields.draw = fields.draw or function(rng)
    local lines = {}
    for index = 1, fields.m do
      local own = write(fields.members[rng:integer(1, #fields.members)], index, rng)
      table.move(own, 1, #own, #lines + 1, lines)
    end
    local order, text = fields.arrange and fields.arrange(lines) or rng:permutation(#lines), { fields.header }
    for place, index in ipairs(order) do
      text[#text + 1] = (lines[index]:gsub("#", place))
    end
    return table.concat(text, "\n")
  end
  fields.fails = fields.fails or function(model, certificate)
    return model:risk(read_for(model, fields.truth)) > certificate.bound
  end
  return fields
end

local function in_order(lines)
  local order = {}
  for index in ipairs(lines) do
    order[index] = index
  end
  return order
end

local function times(count, line_of)
  return function(...)
    local lines = {}
    for copy = 1, type(count) == "function" and count(...) or count do
      lines[copy] = line_of(...)
    end
    return lines
  end
end

local function plain(member)
  return cells(member.x) .. "," .. member.y
end

local HEADER = "a,b,c,d,e,y"

local function copied(name, count, line_of, header)
  return problem { name = name, m = 150, members = points, header = header or HEADER, write = times(count, line_of) }
end

local WORDS = {}
for index = 1, 400 do
  WORDS[index] = string.char(97 + index % 26, 97 + index // 26 % 26, 97 + index * 7 % 26, 97 + index * 11 % 23)
end

local messages = population(function()
  local y, words = source:integer(1, 2), {}
  for place = 1, 8 do
    words[place] = WORDS[source:integer(3, #WORDS)]
  end
  words[4] = WORDS[source:uniform() < 0.65 and y or 3 - y]
  return { text = table.concat(words, " "), y = y == 1 and "yes" or "no" }
end)

local function texts(name, prefix)
  return problem { name = name, m = 150, members = messages, header = "message,y", kind = "texts",
    write = function(member)
      return { member.text .. "," .. member.y, prefix .. member.text .. "," .. member.y }
    end }
end

local oversampled = problem {
  name = "a rare class copied five times", m = 500, members = rare_points, header = HEADER,
  options = { goal = { recall = 0.8 }, positive = "yes" },
  write = times(function(member) return member.y == "yes" and 5 or 1 end, plain),
}
function oversampled.fails(model, certificate)
  local everyone = read_for(model, oversampled.truth)
  local found, positives, outputs = 0, 0, model:predict(everyone):column(1)
  for row, class in ipairs(everyone.y:column(1)) do
    positives, found = positives + (class == 2 and 1 or 0), found + (class == 2 and outputs[row] == 2 and 1 or 0)
  end
  return found / positives < certificate.goal.supported or model:risk(everyone) > certificate.bound
end

local function entities(column, prefix)
  return problem { name = "five rows for each " .. column, m = 60, members = points, header = column .. "," .. HEADER,
    write = times(5, function(member, number, rng)
      return ("%s%d,%s,%s"):format(prefix, 1000 + number, cells(member.x, 0.3, rng), member.y)
    end) }
end

local half_named = problem { name = "ten rows for each customer, half unnamed", m = 80, members = points,
  header = "customer," .. HEADER,
  write = times(10, function(member, number, rng)
    return ("%s,%s,%s"):format(number % 2 == 0 and "c" .. number or "", cells(member.x, 0.3, rng), member.y)
  end) }

-- A document's sentences share a name, and only the name tells its tag.
local documents = problem {
  name = "documents that share names", m = 60, kind = "sequences", read = { format = "conll" }, arrange = in_order,
  members = population(function(index)
    return { name = WORDS[index % 400 + 1]:upper() .. WORDS[index // 400 + 1], tag = source:uniform() < 0.5 }
  end),
  write = function(member, _, rng)
    local text = "-DOCSTART- O\n"
    for _ = 1, rng == source and 1 or 4 do
      text = ("%s\n%s O\n%s B-%s\n"):format(text, WORDS[rng:integer(1, 40)], member.name, member.tag and "PER" or "LOC")
    end
    return { text }
  end,
}

local queries = problem {
  name = "40 queries of 20 similar rows", m = 40, members = points, arrange = in_order,
  read = { format = "libsvm", query = false },
  write = times(20, function(member, number, rng)
    local column = 0
    return ("%d qid:%d %s"):format(member.y == "yes" and 1 or 0, number, cells(member.x, 0.2, rng):gsub("([^,]+),?",
      function(cell)
        column = column + 1
        return ("%d:%s "):format(column, cell)
      end))
  end),
}

local counter = problem {
  name = "sorted by class, with a counter", m = 200, members = points, header = "record," .. HEADER,
  write = function(member) return { "#," .. plain(member) } end,
  whole = function(member, number) return { 200 + number .. "," .. plain(member) } end,
  arrange = function(lines)
    local order = in_order(lines)
    table.sort(order, function(a, b)
      return lines[a]:sub(-1) .. 1000 + a < lines[b]:sub(-1) .. 1000 + b
    end)
    return order
  end,
}

local giveaway = problem {
  name = "a column that restates the answer", m = 200, members = points, header = "alive," .. HEADER,
  write = function(member) return { (member.y == "yes" and "living," or "dead,") .. plain(member) } end,
  whole = function(member) return { "living," .. plain(member) } end,
}

local LEVELS = { "low", "medium", "high" }
local ordinal = problem {
  name = "low, medium and high", m = 150, header = HEADER, order = LEVELS,
  options = { loss = pacile.loss.ordinal { levels = 3 } },
  members = population(function()
    local x = source:normal(1, 5):row(1)
    return { x = x, y = LEVELS[math.max(1, math.min(3, math.floor(2.5 + x[1] + source:normal())))] }
  end),
  write = times(1, plain),
}

-- One row a day. The claim is about the days of its period, so the truth is the loss on many rows of those days.
local function dated(name, turn, options)
  local function line(day, rng)
    local x, angle = rng:normal(1, 5):row(1), turn * day / 300
    local leaning = 2 * (math.cos(angle) * x[1] + math.sin(angle) * x[2]) + rng:normal()
    return ("%s,%s,%s"):format(date(day), cells(x), leaning > 0 and "yes" or "no")
  end
  local days, header = {}, "day," .. HEADER
  for day = 0, 299 do
    days[day] = table.concat(times(20, line)(day, source), "\n")
  end
  return problem {
    name = name, m = 300, members = {}, header = header, options = options,
    draw = function(rng)
      local lines = { header }
      for day = 0, 299 do
        lines[#lines + 1] = line(day, rng)
      end
      return table.concat(lines, "\n")
    end,
    fails = function(model, certificate)
      local lines = { header }
      for day = 0, 299 do
        lines[#lines + 1] = date(day) >= certificate.period.first and date(day) <= certificate.period.last and days[day]
          or nil
      end
      local period, answered, wrong = read_for(model, table.concat(lines, "\n")), 0, 0
      for row, class in ipairs(certificate.goal and model:predict(period):column(1) or {}) do
        answered = answered + (class == class and 1 or 0)
        wrong = wrong + (class == class and class ~= period.y:get(row, 1) and 1 or 0)
      end
      return model:risk(period) > certificate.bound or answered > 0 and wrong / answered > certificate.goal.supported
    end,
  }
end

-- `slack` is how much higher its bound may be than with every check turned off.
local function tight(own, slack)
  own.slack = slack
  return own
end

local binary = problem { name = "three binary features", m = 300, header = "a,b,c,y", write = times(1, plain),
  members = population(function()
    local x = { source:integer(0, 1), source:integer(0, 1), source:integer(0, 1) }
    return { x = x, y = x[1] + x[2] + x[3] + 0.5 * source:normal() > 1.5 and "yes" or "no" }
  end) }

local common = problem { name = "one common row", m = 300, header = HEADER, write = times(1, plain),
  members = population(function(index)
    return index % 10 < 3 and { x = { 0, 0, 0, 0, 0 }, y = "no" } or point(0)
  end) }
-- The other rows are drawn anew, as a population this small would repeat them too.
function common.draw(rng)
  local lines = { HEADER }
  for index = 1, common.m do
    lines[index + 1] = plain(rng:uniform() < 0.3 and common.members[1] or point(0))
  end
  return table.concat(lines, "\n")
end

local effects = source:normal(1, 40):row(1)
local city = problem { name = "a city with its own effect", m = 400, header = "city," .. HEADER,
  members = population(function(index)
    local own = point(effects[index % 40 + 1])
    own.city = WORDS[index % 40 + 1]
    return own
  end),
  write = function(member) return { member.city .. "," .. plain(member) } end }
function city.draw(rng)
  local lines = { city.header }
  for index = 1, city.m do
    local place = rng:integer(1, 40)
    lines[index + 1] = WORDS[place] .. "," .. plain(point(effects[place]))
  end
  return table.concat(lines, "\n")
end

files.problems = {
  copied("each row twice", 2, plain),
  copied("each row three times with noise", 3, function(member, _, rng)
    return cells(member.x, 0.02, rng) .. "," .. member.y
  end),
  copied("each row four times, labelled apart", 4, function(member, _, rng)
    return cells(member.x) .. "," .. (rng:uniform() < 0.3 and (rng:uniform() < 0.5 and "yes" or "no") or member.y)
  end),
  copied("each row again with another timestamp", 2, function(member, _, rng)
    return rng:integer(1700000000, 1710000000) .. "," .. plain(member)
  end, "seen," .. HEADER),
  copied("each row again on another date", 2, function(member, _, rng)
    return date(rng:integer(0, 335)) .. "," .. plain(member)
  end, "seen," .. HEADER),
  copied("each row joined to four others", 4, function(member, _, rng)
    return ("%s,%s,%s"):format(WORDS[rng:integer(1, 3)], cells({ 0, 0, 0 }, 1, rng), plain(member))
  end, "colour,t,u,v," .. HEADER),
  texts("each text twice", ""),
  texts("each text again after RT", "RT "),
  problem { name = "each text with a word changed", m = 400, members = messages, header = "message,y",
    kind = "texts", write = times(3, function(member, _, rng)
      return member.text:gsub("%a+$", WORDS[rng:integer(3, #WORDS)]) .. "," .. member.y
    end) },
  oversampled,
  entities("customer", "c"),
  entities("patient", ""),
  half_named,
  documents,
  queries,
  counter,
  dated("sorted by a date, with drift", 1.5),
  giveaway,
  ordinal,
  tight(binary, 1.02),
  tight(common, 1.02),
  tight(city, 1.02),
  tight(dated("independent rows sorted by a date", 0), 1.25),
}

-- Learners that are quick, and remember their rows well.
local function cheap_learner(own)
  local loss = own.options and own.options.loss
  if own.kind == "sequences" then
    return pacile.learner.chain { passes = 3 }
  elseif own.kind == "texts" then
    return pacile.learner.ridge { lambda = 1e-4, features = { pacile.features.text {} } }
  end
  return pacile.learner.kernel_ridge { lambda = 1e-3, kernel = pacile.kernel.rbf { gamma = 0.5 }, loss = loss,
    features = { pacile.features.standardize {} } }
end

local function merged(first, second)
  local both = {}
  for _, part in ipairs { first or {}, second or {} } do
    for key, value in pairs(part) do
      both[key] = value
    end
  end
  return both
end

-- With `unchecked`, every row counts as an independent draw, and every column is kept.
local function method(name, is_cheap, unchecked)
  return {
    name = name,
    run = function(text, own)
      local read = merged(own.read, unchecked and { groups = false, time = false, keep = own.keep })
      local options = merged(own.options, { learner = is_cheap and cheap_learner(own) or nil,
        copies = unchecked and "independent" or nil })
      if own.order then
        local _, refusal = pcall(pacile.certify, pacile.data.parse(text, read), options)
        assert(tostring(refusal):find("order"), "words were taken as levels with no order")
      end
      return pacile.certify(assert(pacile.data.parse(text, merged(read, { order = own.order }))), options)
    end,
  }
end

counter.keep, giveaway.keep = "record", "alive"
files.cheap, files.unchecked = method("a file, cheap learner", true), method("a file, unchecked", true, true)

-- The mean bound over that with every check turned off.
function files.looseness(own, trials)
  local sums = { 0, 0 }
  for seed = 1, trials do
    local text = own.draw(pacile.rng(-seed))
    for index, way in ipairs { files.cheap, files.unchecked } do
      sums[index] = sums[index] + select(2, way.run(text, own)).bound
    end
  end
  return sums[1] / sums[2]
end

local forced = merged(common, { name = "one common row, called duplicates", options = { groups = "duplicates" } })
forced.slack = nil
local drifting = dated("a date, drift and an error of 0.3", 1.5, { goal = { error = 0.3 } })
files.cases = { { problem = forced, method = files.cheap }, { problem = drifting, method = files.cheap } }
for _, own in ipairs(files.problems) do
  table.insert(files.cases, { problem = own, method = files.cheap })
  table.insert(files.cases, { problem = own, method = method("a file, no option"), share = 0.05 })
end

return files

-- Groups and time, as the reader finds them.
local dataset = require "pacile.data.dataset"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local public_sets = require "tests.support.public_sets"
local written = require "tests.support.written"

local parse, refuses = parsed.text, parsed.refuses
local file, decimals, read_alike = written.file, written.decimals, written.read_alike

local function coin(rng)
  return rng:uniform() < 0.5 and "a" or "b"
end

local function day(number)
  return os.date("!%Y-%m-%d", 86400 * (19000 + number))
end

-- Five similar rows for each name. One answer in twenty is not the name's own.
local function visits(column, count, name_of, is_shuffled)
  local centre, answer
  return file(column .. ",v,y", 5 * count, function(row, rng)
    if row % 5 == 1 then
      centre, answer = rng:normal(), coin(rng)
    end
    return name_of((row + 4) // 5), decimals(centre + rng:normal()), rng:uniform() < 0.1 and coin(rng) or answer
  end, is_shuffled)
end

local function word(number)
  return "k" .. number
end

describe("groups", function()
  it("are a repeating column that is named like an entity or an identifier", function()
    for _, name in ipairs { "customer", "Patient No", "user_id", "orderId", "session.user.name" } do
      for _, name_of in ipairs { word, tostring } do
        local data, columns = read_alike(file(name .. ",v,y", 90, function(row, rng)
          return name_of(row % 30), decimals(rng:normal()), coin(rng)
        end))
        assert.same({ name, { "v" }, name_of(1), name_of(1) },
          { columns.groups, data.feature_names, data.groups[1], data.groups[31] })
      end
    end
  end)

  it("are found although a value comes again only after very many others", function()
    local data = read_alike(file("patient,v,y", 24000, function(row, rng)
      return row % 12000, decimals(rng:normal()), coin(rng)
    end))
    assert.same({ "11999", "11999" }, { data.groups[11999], data.groups[23999] })
  end)

  it("are any column of many small sets that share their answer", function()
    for _, count in ipairs { 60, 5000 } do
      for _, name_of in ipairs { word, tostring } do
        assert.equal("c", select(2, read_alike(visits("c", count, name_of))).groups)
        assert.equal("c", select(2, read_alike(visits("c", count, name_of, true))).groups)
      end
    end
    local level
    local _, columns = read_alike(file("c,v,y", 500, function(row, rng)
      level = row % 5 == 1 and rng:normal() or level
      return word((row + 4) // 5), decimals(rng:normal()), decimals(level + rng:normal() / 5)
    end))
    assert.same({ "c", true }, { columns.groups, columns.quantities })
  end)

  it("need share their answer less if their rows are alike", function()
    local centre, answer
    local function grouped(spread)
      return read_alike(file("c,v,y", 3000, function(row, rng)
        if row % 5 == 1 then
          centre, answer = rng:normal(), coin(rng)
        end
        return word((row + 4) // 5), decimals(centre + spread * rng:normal()),
          rng:uniform() < 0.4 and coin(rng) or answer
      end)).groups ~= nil
    end
    assert.same({ true, false }, { grouped(0.05), grouped(2) })
  end)

  it("are not a category with mixed answers, a measurement, or what another column explains", function()
    for _, line in ipairs {
      function(row, rng)
        return word(row % 200), decimals(rng:normal()), math.sin(row % 200) > 2 * rng:normal() and 1 or 0
      end,
      function(row, rng) return row * 7 % 200, decimals(rng:normal()), row * 7 % 200 // 40 % 2 end,
      function(row, rng) return row * 7 % 100 + 0.99, decimals(rng:normal()), row * 7 % 100 // 2 % 2 end,
      function(row, rng) return word(row % 200), decimals(row % 2 + rng:normal() / 9), row % 2 end,
      function(row) return row // 2 * 7919 % 10007, decimals(math.sin(row // 2)), row // 2 * 7919 % 13 % 2 end,
    } do
      assert.is_nil(read_alike(file("c,v,y", 2000, line)).groups)
    end
  end)

  it("may be large sets, if each has one answer and its rows are alike", function()
    local centre, answer
    local function grouped(spread, noise)
      return read_alike(file("c,u,v,w,y", 60 * 70, function(row, rng)
        if row % 70 == 1 then
          centre, answer = { rng:normal(), rng:normal(), rng:normal() }, coin(rng)
        end
        local function cell(place)
          return decimals(centre[place] + spread * rng:normal())
        end
        return word((row - 1) // 70), cell(1), cell(2), cell(3), rng:uniform() < noise and coin(rng) or answer
      end)).groups ~= nil
    end
    assert.same({ true, false, false }, { grouped(0.4, 0), grouped(3, 0), grouped(0.4, 0.3) })
  end)

  it("are the entity whose rows share their answer, if it cuts across the one with fewer values", function()
    local answer
    local function chosen(device_of, other)
      return select(2, read_alike(file(("device,%s,v,y"):format(other or "patient"), 2000, function(row, rng)
        answer = row % 5 == 1 and coin(rng) or answer
        return word(device_of(row, rng)), word((row + 4) // 5), decimals(rng:normal()), answer
      end))).groups
    end
    assert.equal("patient", chosen(function(_, rng) return rng:integer(1, 40) end))
    assert.equal("contact", chosen(function(_, rng) return rng:integer(1, 40) end, "contact"))
    assert.equal("device", chosen(function(row) return (row + 4) // 5 % 40 end))
  end)

  it("are named on a certificate where they are few, or missing from some rows", function()
    local function certificate(count, name_of)
      return select(2, pacile.certify(read_alike(visits("customer", count, name_of)), { kernel = "linear" }))
    end
    assert.equal("on new rows with a known customer", certificate(29, word).scope)
    assert.equal(1, #certificate(80, word).notes)
    expect.contains(certificate(80, function(number) return number % 2 == 0 and word(number) or "" end).notes[2],
      'each row with no "customer" counts as an independent group')
  end)

  it("bound the loss without the rows that have none, whichever rows the model or the first file had", function()
    local rng, options, count = pacile.rng(1), { target = "y", groups = "customer" }, 0
    local function rows(named, unnamed)
      local lines = { "customer,a,y" }
      for row = 1, 2 * named + unnamed do
        local a = row <= 2 * named and rng:normal() or 3 + rng:uniform()
        count = count + row % 2
        lines[row + 1] = ("%s,%.4f,%s"):format(row <= 2 * named and "c" .. count or "", a,
          a + rng:normal() > 0 and "p" or "n")
      end
      return assert(pacile.data.parse(table.concat(lines, "\n"), options))
    end
    local first, second = rows(300, 0), rows(150, 2000)
    local model = pacile.certify(first, { kernel = "linear" })
    -- The best error on a customer is a quarter.
    assert.is_true(model:certify(second).bound > 0.25)
    assert.is_true(select(2, pacile.certify(pacile.data.concat { first, second }, { kernel = "linear" })).bound > 0.25)
    assert.equal(150, pacile.compare(model, pacile.learner.ridge {}:fit(first), second).m)
    assert.equal(2000, pacile.certify(second, { kernel = "linear" }):certify(rows(0, 2000)).m)
  end)

  it("are categories when they are under 30", function()
    local data, columns = read_alike(visits("customer", 29, tostring))
    assert.same({ nil, { "customer" }, 30 }, { data.groups, columns.few_groups, #data.feature_names })
  end)

  it("are not looked for with groups = false, or in a column in keep", function()
    for _, name in ipairs { "customer", "c" } do
      for _, options in ipairs { { target = "y", groups = false }, { target = "y", keep = name } } do
        local data = read_alike(visits(name, 40, word), options)
        assert.same({ nil, 41 }, { data.groups, #data.feature_names })
      end
    end
  end)

  it("give a row without one a group of its own", function()
    local data = read_alike("g,v,y\na,1,p\n,2,q\nNA,3,p\na,4,q\n", { target = "y", groups = "g" })
    assert.same({ "a", 2, 3, "a" }, data.groups)
  end)

  it("follow like where the file has their column", function()
    local like = parse(visits("c", 60, tostring), { target = "y" })
    assert.same({ "7", "8" }, parse("c,v,y\n7,1,a\n8,2,b\n", { like = like }).groups)
    assert.is_nil(parse("v,y\n1,a\n", { like = like }).groups)
    assert.is_nil(parse("c,v,y\n7,1,a\n", { like = like, groups = false }).groups)
  end)

  it("are the queries of LIBSVM", function()
    local data = parsed.case("queries.txt", { query = false })
    assert.same({ { "1", "1", "2", "2" }, "query" }, { data.groups, dataset.schema(data).group_noun })
    assert.same({ "9" }, parse("1 qid:9 1:1\n", { like = data }).groups)
    assert.is_nil(parsed.case("queries.txt", { query = false, groups = false }).groups)
  end)

  it("are the documents of CoNLL, if there are several", function()
    local first, second = "-DOCSTART- O\n\nAl B-PER\n\nran O\n\n", "-DOCSTART- O\n\nBo B-PER\n\n"
    local data = parse(first .. second, { format = "conll" })
    assert.same({ { 1, 1, 2 }, "document" }, { data.groups, dataset.schema(data).group_noun })
    assert.is_nil(parse(first, { format = "conll" }).groups)
    assert.is_nil(parse(first .. second, { format = "conll", groups = false }).groups)
    local line = "1\tgo\t_\tVERB\t_\t_\t_\t_\t_\t_\n\n"
    assert.same({ "a", "a", "b" },
      parse("# newdoc id = a\n" .. line .. line .. "# newdoc id = b\n" .. line, { format = "conllu" }).groups)
  end)
end)

describe("time", function()
  local function dated(count, day_of, is_shuffled)
    return file("at,v,y", count, function(row, rng)
      return day(day_of(row)), decimals(rng:normal()), coin(rng)
    end, is_shuffled)
  end

  it("is a column of at least 20 dates that rise or fall", function()
    local data, columns = read_alike(dated(100, function(row) return row // 5 end))
    assert.same({ "at", true, 19020 * 86400 }, { columns.time, columns.time_is_date, data.time[100] })
    assert.truthy(read_alike(dated(100, function(row) return -row end)).time)
    assert.truthy(read_alike(dated(40000, function(row) return row // 2000 end)).time)
    assert.truthy(read_alike(dated(1000, function(row) return row + row % 3 * 2 end)).time)
    assert.is_nil(read_alike(dated(90, function(row) return row // 5 end)).time)
    assert.is_nil(read_alike(dated(100, function(row) return row end, true)).time)
  end)

  it("is a column of numbers in order that look like dates, whatever its name", function()
    for spell, expected in pairs {
      [function(row) return (day(row):gsub("-", "")) end] = "c",
      [function(row) return 1700000000 + row * row end] = "c",
      [function(row) return 1700000000000 + row * row end] = "c",
      [function(row) return 50000000 + row * row end] = false,
    } do
      assert.equal(expected or nil, select(2, read_alike(file("c,v,y", 300, function(row, rng)
        return spell(row), decimals(rng:normal()), coin(rng)
      end))).time)
    end
  end)

  it("is the order of a file whose similar rows come in runs", function()
    local function recordings(is_shuffled)
      local centre, answer
      return file("t,u,v,w,x,y", 1500, function(row, rng)
        if row % 30 == 1 then
          centre, answer = rng:normal(1, 5), coin(rng)
        end
        local cells = (centre + rng:normal(1, 5) * 0.4):row(1)
        return ("%.3f,"):rep(5):format(table.unpack(cells)):sub(1, -2), answer
      end, is_shuffled)
    end
    local data = read_alike(recordings())
    assert.equal(1500, data.time[1500])
    expect.contains(data.warnings[1], "similar rows come in runs")
    assert.is_nil(read_alike(recordings(true)).time)
    assert.is_nil(read_alike(recordings(), { target = "y", time = false }).time)
    assert.is_nil(read_alike(recordings(), { target = "y", groups = false }).time)
  end)

  it("is not the order of a file that is sorted by its answer, or by its features", function()
    assert.is_nil(read_alike(file("u,v,y", 600, function(row, rng)
      return decimals(rng:normal() + row // 301 * 6), decimals(rng:normal() + row // 301 * 6), row > 300 and "a" or "b"
    end)).time)
    assert.is_nil(read_alike(file("t,u,v,w,y", 4096, function(row)
      local t, u = (row - 1) // 512, (row - 1) // 64 % 8
      return t + 0.5, u + 0.5, (row - 1) // 8 % 8 + 0.5, row % 8 + 0.5, (t + u) % 2 == 0 and "a" or "b"
    end)).time)
  end)

  it("runs through each of several long series, unless those are groups", function()
    local function series(name, count, length, time_name, spell)
      return select(2, read_alike(file(name .. "," .. time_name .. ",v,y", count * length, function(row, rng)
        return word((row - 1) // length), spell((row - 1) % length), decimals(rng:normal()), coin(rng)
      end)))
    end
    assert.equal("at", series("shop", 4, 100, "at", day).time)
    assert.equal("at", series("shop", 100, 100, "at", day).time)
    assert.equal("week", series("shop", 4, 100, "week", tostring).time)
    assert.equal("patient", series("patient", 40, 50, "at", day).groups)
    assert.is_nil(series("shop", 80, 15, "at", day).time)
  end)

  it("is a column of numbers in order, if it is named like a time", function()
    local function numbered(name, time_of, is_shuffled)
      return read_alike(file(name .. ",v,y", 300, function(row, rng)
        return time_of(row, rng), decimals(rng:normal()), coin(rng)
      end, is_shuffled))
    end
    local function seconds(row, rng)
      return 500000 + 600 * row + rng:integer(0, 500)
    end
    for _, name in ipairs { "timestamp", "Time", "created_at", "orderDate" } do
      local data, columns = numbered(name, seconds)
      assert.same({ name, { "v" } }, { columns.time, data.feature_names })
    end
    local data = numbered("timestamp", function(row) return 60 * row end)
    assert.same({ 18000, { 5 } }, { data.time[300], parse("v,timestamp\n1,5\n", { like = data }).time })
    assert.is_nil(numbered("timestamp", seconds, true).time)
    assert.is_nil(numbered("lap_time", seconds).time)
    assert.is_nil(numbered("heat", seconds).time)
    assert.is_nil(numbered("year", function(row) return 2000 + row // 20 end).time)
  end)

  it("is the order of the rows, if that follows their year, month and day", function()
    local function calendar(is_shuffled)
      return select(2, read_alike(file("Year,Month,Day,y", 400, function(row, rng)
        return (day(row):gsub("-", ",")), coin(rng)
      end, is_shuffled))).time
    end
    assert.same({ true }, { calendar(false), calendar(true) })
  end)

  it("keeps as features only the parts of a date that come round", function()
    local function features(days)
      return read_alike(dated(1000, function(row) return row * days // 1000 end)).feature_names
    end
    assert.same({ "at.month", "at.weekday", "v" }, features(800))
    assert.same({ "at.weekday", "v" }, features(300))
    local data = read_alike(file("at,born,due,v,y", 300, function(row, rng)
      return day(row), day(-rng:integer(1, 9000)), day(row + rng:integer(1, 9)), decimals(rng:normal()),
        (row + 1) % 7 < 2 and "a" or "b"
    end))
    assert.same({ "at.weekday", "born.time", "born.month", "born.weekday", "due.weekday", "v" }, data.feature_names)
    local model = assert(pacile.decode(pacile.learner.ridge {}:fit(data):encode()))
    local exported = assert(load(model:export()))()
    for row = 1, 7 do
      local answer = model.class_names[model:predict(data:select { row }):get(1, 1)]
      local given = { at = day(row + 700), born = day(data.x:get(row, 2) // 1 - 19000), v = data.x:get(row, 6),
        due = day(data.x:get(row, 5) // 1 - 2) }
      assert.same({ answer, answer }, { (model:answer(given)), (exported.answer(given)) })
    end
  end)

  it("wins over groups that are found, and loses to an option", function()
    local text = file("at,patient,v,y", 200, function(row, rng)
      return day(row), row % 40, decimals(rng:normal()), coin(rng)
    end)
    assert.equal("at", select(2, read_alike(text)).time)
    assert.equal("patient", select(2, read_alike(text, { target = "y", time = false })).groups)
    assert.is_nil(read_alike(text, { target = "y", groups = "patient" }).time)
    assert.is_nil(read_alike(text, { target = "y", keep = "at" }).time)
    expect.raises("groups or time, not both", pacile.data.parse, text, { groups = "patient", time = true })
  end)

  it("may be a column of numbers, or the order of the rows", function()
    local text = "step,v,y\n7.5,1,a\n3,2,b\n9,3,a\n"
    local data = read_alike(text, { target = "y", time = "step" })
    assert.same({ { 7.5, 3, 9 }, { "v" } }, { data.time, data.feature_names })
    assert.same({ 4 }, parse("v,step\n1,4\n", { like = data }).time)
    data = read_alike(text, { target = "y", time = true })
    assert.same({ 1, 2, 3, 4, 5, 6 }, pacile.data.concat { data, parse(text, { like = data }) }.time)
    refuses('line 5, column 1 ("step"): the time is missing', text .. ",4,b\n", { target = "y", time = "step" })
    refuses("a time must be a number or a date", text, { target = "v", time = "y" })
  end)
end)

describe("ordinal loss on words", function()
  it("needs their order", function()
    local data = parsed.case("ordinal_words.csv", { target = "risk" })
    local loss = pacile.loss.ordinal { levels = 3 }
    expect.raises("the option order", pacile.certify, data, { loss = loss })
    data = parsed.case("ordinal_words.csv", { target = "risk", order = { "low", "medium", "high" } })
    assert.same({ 1, 2, 3 }, { table.unpack(data.y:column(1), 1, 3) })
    assert.truthy(pacile.certify(data, { loss = loss }))
  end)
end)

describe("the public tables", function()
  for name, options in pairs {
    ["adult-train"] = { target = -1 }, german = { target = -1 }, phoneme = { target = -1 }, housing = { quantity = -1 },
    mammography = { target = -1 }, ["winequality-white"] = { target = -1 }, diamonds = { target = "cut" },
    titanic = { target = "survived", ignore = "alive" },
  } do
    local path = public_sets.folder and public_sets.path("tables/" .. name .. ".csv")
    local found = path and io.open(path)
    local it_with_file = found and found:close() and it or pending
    it_with_file(name .. " shows no unit, and keeps its columns", function()
      local columns = dataset.schema(assert(pacile.data.read(path, options)))
      assert.same({}, { columns.groups, columns.time, columns.left_out, columns.few_groups })
    end)
  end
end)

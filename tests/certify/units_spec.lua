local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local json = require "tests.support.json"
local pacile = require "pacile"
local shell = require "tests.command.shell"
local stream_rows = require "tests.support.stream_rows"

local ridge = pacile.learner.ridge { lambda = 0.01 }

-- Two numbers and a noisy class. `line` may put cells before them, or repeat them.
local function text_of(count, seed, header, line)
  local rng, lines = pacile.rng(seed), { (header or "") .. "a,b,y" }
  for row = 1, count do
    local a, b = rng:normal(), rng:normal()
    local cells = ("%.5f,%.5f,%s"):format(a, b, a + rng:normal() > 0 and "yes" or "no")
    lines[row + 1] = line and line(cells, row) or cells
  end
  return table.concat(lines, "\n") .. "\n"
end

local function parse(text, options)
  return assert(pacile.data.parse(text, options or { target = "y" }))
end

local function date(day)
  return ("2023-%02d-%02d"):format(day // 28 + 1, day % 28 + 1)
end

local function customers(count, seed, first)
  return text_of(count, seed, "customer_id,", function(cells, row)
    return (("c%d,%s\n"):format(row + (first or 0), cells)):rep(row % 4 + 1):sub(1, -2)
  end)
end

local TEXTS = {
  row = text_of(600, 1),
  copies = text_of(300, 1, nil, function(cells) return cells .. "\n" .. cells end),
  group = customers(200, 1),
  period = text_of(600, 1, "day,", function(cells, row) return date(row // 3) .. "," .. cells end),
}

describe("memory and a stream", function()
  local folder = shell()

  for name, text in pairs(TEXTS) do
    for goal, level in pairs { none = false, recall = 0.7, error = 0.25 } do
      it(("give one certificate: %s, with the goal %s"):format(name, goal), function()
        local function certify(given, read)
          return select(2, assert(pacile.certify(given, { kernel = "linear", seed = 3, read = read,
            goal = level and { [goal] = level } or nil })))
        end
        local data = parse(text)
        local expected = certify(data)
        assert.same({ name == "copies" and "row" or name, name == "copies" or nil }, { expected.unit, expected.copies })
        for _, found in ipairs { certify(folder:write("rows.csv", text), { target = "y" }),
          (certify(stream_rows.batches(data, 64))) } do
          assert.same({ expected.m, expected.scope, expected.notes }, { found.m, found.scope, found.notes })
          expect.close({ expected.bound, expected.baseline }, { found.bound, found.baseline }, 1e-9)
          expect.close(level and { expected.goal.measured, expected.goal.cost } or {},
            level and { found.goal.measured, found.goal.cost } or {}, 1e-9)
        end
      end)
    end
  end
end)

describe("groups that are found in a column of numbers", function()
  for format, unit in pairs { ["%04d"] = 7, ["%.2f"] = 0.35 } do
    it("are split alike in memory and in a stream, if they are padded with zeros by " .. format, function()
      local text = text_of(150, 1, "code,", function(cells, row)
        local code, a, b, y = format:format(row * unit), cells:match("(.*),(.*),(.*)")
        return ("%s,%s,%s,%s\n%s,%s,%s,%s"):format(code, a, b, y, code, b, a, y):rep(2, "\n")
      end)
      local expected = pacile.certify(parse(text), { kernel = "linear" }).certificate
      local found = pacile.certify(shell():write("rows.csv", text), { kernel = "linear", read = { target = "y" } })
      assert.equal("group", expected.unit)
      expect.close(expected.bound, found.certificate.bound, 1e-9)
    end)
  end
end)

describe("a certificate on groups", function()
  local model, certificate = pacile.certify(parse(TEXTS.group), { learner = ridge })

  it("names the unit, and gives the loss per row too", function()
    local held = select(2, pacile.split.held_out(parse(TEXTS.group), { test_share = 0.5 }))
    expect.close(model:risk { x = held.x, y = held.y }, certificate.row_risk)
    expect.contains(tostring(certificate):match("[^\n]*"), "for a new customer")
    expect.contains(certificate, "per row")
    assert.equal(tostring(certificate), tostring(pacile.decode(model:encode()).certificate))
  end)

  it("leaves out the rows with no group, under the methods that have one bound", function()
    local half_named = parse((customers(200, 1):gsub("\nc%d*[02468],", "\n,")))
    for _, method in ipairs { "progressive", "pac_bayes" } do
      local _, issued = pacile.certify(half_named, { method = method, kernel = "linear", copies = "independent" })
      assert.equal(method == "pac_bayes" and 50 or 75, issued.m)
      expect.contains(issued, "the claim is about groups that have a name")
    end
  end)

  it("is about new groups, where fresh rows have some of the old", function()
    local mixed = model:certify(parse(customers(300, 2), { like = model }))
    expect.contains(mixed, "the model learnt from some of these groups")
    assert.same({}, { model:certify(parse(customers(300, 2, 1000), { like = model })).notes[2] })
  end)

  it("sets the unit of a comparison, whichever model has it", function()
    local other = ridge:fit(parse(customers(50, 3, 500), { target = "y", ignore = "customer_id" }))
    local folder = shell()
    assert(model:save(folder:path("grouped.json")) and other:save(folder:path("plain.json")))
    folder:write("new.csv", customers(80, 4, 1000))
    for _, models in ipairs { "grouped.json plain.json", "plain.json grouped.json" } do
      local found = json.decode(folder.succeed("PACILE compare " .. models .. " new.csv --json"))
      assert.same({ "group", 80 }, { found.unit, found.m })
    end
  end)
end)

describe("a certificate in time", function()
  local data = parse(TEXTS.period)

  it("is measured on the latest period, and says that the future is not covered", function()
    local model, certificate = pacile.certify(data, { learner = ridge, held_share = 0.25 })
    assert.same({ { first = date(150), last = date(200) }, 151 }, { certificate.period, certificate.m })
    expect.close(model:risk(data:select(generate.range(450, 600))), certificate.empirical_risk)
    expect.contains(certificate, ("over the period from %s to %s"):format(date(150), date(200)))
    expect.contains(certificate, "Future:    not covered")
    expect.contains(certificate.inequality.name, "betting")
  end)

  it("spells any date, and other times as numbers", function()
    for _, spelt in ipairs { "1969-12-31 23:59:59", "2000-02-29", "2100-03-01 01:02:03", "1600-01-01" } do
      local rows = parse(("t,a,y\n1500-01-01,1,no\n%s,2,yes\n"):format(spelt), { target = "y", time = "t" })
      assert.equal(spelt, pacile.certify(rows, { learner = ridge }).certificate.period.last)
    end
    local rows = pacile.data.new { x = data.x, y = data.y, class_names = data.class_names, time = true }
    local in_order = pacile.certify(rows, { learner = ridge }).certificate
    assert.same({ first = 301, last = 600 }, in_order.period)
  end)

  it("needs two times, and hold-out", function()
    expect.raises("2 different times", pacile.certify, { x = { { 1 }, { 2 } }, y = { 0, 1 }, time = { 5, 5 } })
    expect.raises("time = false", pacile.certify, data, { method = "progressive" })
  end)

  it("is cross-validated on later rows", function()
    local learner = { fit = function(_, train) return math.max(table.unpack(train.time)) end }
    local found = pacile.cross_validate(learner, data, { metric = function(latest, test)
      return latest < math.min(table.unpack(test.time)) and 1 or 0
    end })
    assert.same({ 1, 1, 1, 1, 1 }, found.values)
  end)
end)

describe("copies", function()
  local twice = parse(TEXTS.copies)

  it("count once, unless they are said to be independent", function()
    local options = { learner = ridge, held_share = 0.7 }
    local certificate = pacile.certify(twice, options).certificate
    assert.is_true(certificate.copies and certificate.m < 200)
    options.copies = "independent"
    assert.equal(420, pacile.certify(twice, options).certificate.m)
    options.groups = "duplicates"
    expect.raises("that they are not", pacile.certify, twice, options)
  end)

  it("are found by their text, whatever stands beside it", function()
    local rng = pacile.rng(1)
    local text = text_of(200, 1, "message,c,", function(cells)
      local message = ("w%d x%d y%d z%d"):format(table.unpack(rng:permutation(5000)))
      return (("%s,#,#,#,%s\n"):format(message, cells:match("%a+$")):rep(3):sub(1, -2):gsub("#", function()
        return ("%.3f"):format(rng:normal())
      end))
    end)
    assert.is_true(pacile.certify(parse(text)).certificate.copies)
  end)

  -- Rows in 20 columns, each four times with this noise, and with its answer redrawn at this rate.
  local function measured(count, noise, redrawn)
    local rng, rows, y = pacile.rng(count), {}, {}
    for row = 1, 4 * count do
      rows[row] = (row - 1) % count + 1
      y[row] = (row <= count or rng:uniform() < redrawn) and rng:integer(1, 2) or y[rows[row]]
    end
    local x = rng:normal(count, 20):select_rows(rows):add_scaled(rng:normal(4 * count, 20), noise)
    return pacile.data.new { x = x, y = y, class_names = { "a", "b" } }
  end

  it("are found among measurements, however often they were labelled apart", function()
    for _, noise in ipairs { 0, 0.02 } do
      assert.is_true(pacile.certify(measured(300, noise, 0.8), { learner = ridge }).certificate.copies)
    end
  end)

  it("are all found among thousands of rows that lie close together", function()
    local train, _, fold = pacile.split.held_out(measured(3000, 0.2, 0))
    local is_learnt, leaks = {}, 0
    for _, row in ipairs(fold.train) do
      is_learnt[row % 3000] = true
    end
    for _, row in ipairs(fold.test) do
      leaks = leaks + (is_learnt[row % 3000] and 1 or 0)
    end
    assert.is_true(train:size() > 3000 and #fold.test > 500 and leaks < #fold.test / 100)
  end)

  it("are refused where a class is interpolated, as by SMOTE", function()
    local function oversampled(added)
      local rng, x, y, rare = pacile.rng(added), {}, {}, {}
      for row = 1, 800 + added do
        local point = rng:normal(1, 6)
        if row > 800 then
          local share, first = rng:uniform(), rng:integer(1, #rare)
          point = rare[first] * share + rare[(first + rng:integer(0, 2)) % #rare + 1] * (1 - share)
        end
        x[row], y[row] = point:row(1), (row > 800 or row % 8 == 0) and 2 or 1
        rare[#rare + 1] = row <= 800 and y[row] == 2 and point or nil
      end
      return pacile.data.new { x = x, y = y, class_names = { "common", "rare" } }
    end
    for _, added in ipairs { 200, 600 } do
      expect.raises('the class "rare" lie on the lines between others', pacile.certify, oversampled(added))
    end
    expect.contains(select(2, pacile.certify(stream_rows.batches(oversampled(600), 64))), "SMOTE")
    assert.is_nil(pacile.certify(oversampled(0), { learner = ridge }).certificate.copies)
    assert.equal(700, pacile.certify(oversampled(600), { learner = ridge, copies = "independent", held_share = 0.5 })
      .certificate.m)
  end)

  it("are not seen in columns that follow from one to three measurements", function()
    for seed = 1, 18 do
      local rng = pacile.rng(seed)
      local x, y = (rng:normal(1500, seed % 3 + 1) * rng:normal(seed % 3 + 1, 5)):to_table(), {}
      for row, cells in ipairs(x) do
        cells[6], y[row] = seed % 2 * math.exp(cells[1] / 2), row % 20 == 0 and 2 or 1
      end
      local data = pacile.data.new { x = x, y = y, class_names = { "a", "b" } }
      assert.is_nil(pacile.certify(data, { learner = ridge }).certificate.copies)
    end
  end)

  it("are left unlearnt equally often, however many a row has", function()
    local base, rows, unlearnt = parse(text_of(400, 5)), {}, { 0, 0, 0, 0 }
    for row = 1, 400 do
      table.move({ row, row, row, row }, 1, row % 4 + 1, #rows + 1, rows)
    end
    for seed = 1, 40 do
      local fold, is_learnt = select(3, pacile.split.held_out(base:select(rows), { seed = seed, test_share = 0.3 })), {}
      for _, row in ipairs(fold.train) do
        is_learnt[rows[row]] = true
      end
      for _, row in ipairs(fold.test) do
        assert.is_nil(is_learnt[rows[row]])
        unlearnt[rows[row] % 4 + 1], is_learnt[rows[row]] = unlearnt[rows[row] % 4 + 1] + 1 / 4000, true
      end
    end
    expect.close({ 0.3, 0.3, 0.3, 0.3 }, unlearnt, 0.025)
  end)

  it("are reduced to one of each by the other methods, and on fresh rows", function()
    for _, method in ipairs { "progressive", "pac_bayes" } do
      local certificate = pacile.certify(twice, { method = method, kernel = "linear" }).certificate
      assert.equal(method == "pac_bayes" and 150 or 225, certificate.m)
      expect.contains(certificate, "one of each was kept")
    end
    assert.equal(300, ridge:fit(parse(text_of(50, 9))):certify(twice).m)
  end)
end)

describe("a monitor", function()
  local folder = shell()

  local function rows_after(text, flags)
    folder:write("log.csv", text)
    local output = folder.run("PACILE monitor model.json log.csv --state state.json --json " .. (flags or ""))
    return json.decode(output).rows
  end

  local function start(text)
    folder.succeed("rm -f state.json")
    assert(pacile.certify(parse(text), { learner = ridge }):save(folder:path("model.json")))
  end

  it("counts no file twice", function()
    start(TEXTS.row)
    for _, step in ipairs { { 2, 100 }, { 2, 100 }, { 3, 200 }, { 2, 200 }, { 3, 200 }, { 4, 300 } } do
      assert.equal(step[2], rows_after(text_of(100, step[1])))
    end
  end)

  it("counts no old line of a log again, after one is corrected or dropped", function()
    start(TEXTS.row)
    local function changing(place, change)
      return function(cells, row)
        return row == place and change or cells
      end
    end
    assert.equal(200, rows_after(text_of(200, 2), "--growing"))
    assert.equal(260, rows_after(text_of(260, 2, nil, changing(17, "0,0,no")), "--growing"))
    assert.equal(300, rows_after((text_of(300, 2, nil, changing(17, "")):gsub("\n\n", "\n")), "--growing"))
  end)

  it("counts a group at its first visit only, from run to run", function()
    start(TEXTS.group)
    assert.equal(50, rows_after(customers(50, 2, 1000)))
    assert.equal(70, rows_after(customers(50, 3, 1020)))
  end)

  it("counts copies once", function()
    local monitor = pacile.monitor(pacile.certify(parse(text_of(100, 7)), { learner = ridge }), nil)
    monitor:add(parse(TEXTS.copies))
    assert.same({ 300, 300 }, { monitor.rows, monitor.passed_over })
  end)
end)

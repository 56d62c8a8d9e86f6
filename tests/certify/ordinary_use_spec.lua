-- Ways in which someone who did nothing wrong could get a false or misleading certificate.
local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local json = require "tests.support.json"
local mix = require "tests.support.split_mix"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local function parse(lines, options)
  return assert(pacile.data.parse(type(lines) == "table" and table.concat(lines, "\n") or lines, options))
end

local function rows_of(header, count, line_of)
  local lines = { header }
  for row = 1, count do
    lines[#lines + 1] = line_of(row)
  end
  return lines
end

local function warnings_of(certificate)
  return table.concat(certificate.warnings, "\n")
end

local function reloaded(model)
  return assert(pacile.decode(model:encode()))
end

local function command(folder, words)
  local program = scratch.quote(scratch.run("pwd"):match("[^\n]+") .. "/bin/pacile")
  return scratch.run(("cd %s && %s %s %s"):format(scratch.quote(folder.root), scratch.lua, program, words))
end

describe("the split", function()
  local function held_positions(data)
    local seen = {}
    local spy = {
      fit = function(_, first)
        seen = first.x:column(1)
        return pacile.learner.ridge { lambda = 1 }:fit(first)
      end,
    }
    pacile.certify(data, { learner = spy })
    table.sort(seen)
    return seen
  end

  local function numbered(seed)
    local x = pacile.matrix.join { pacile.matrix.new({ generate.range(1, 40) }):transpose(),
      pacile.rng(seed):normal(40, 1) }
    return pacile.data.new { x = x, y = generate.labelled(40, 1, 2).y }
  end

  it("differs between files of one length", function()
    assert.not_same(held_positions(numbered(1)), held_positions(numbered(2)))
  end)

  it("is that of split.held_out, for either storage", function()
    local data = numbered(1)
    local _, _, fold = pacile.split.held_out({ x = data.x:to_sparse(), y = data.y }, { test_share = 0.5 })
    assert.same(held_positions(data), fold.train)
  end)

  it("has the digest that its definition gives in plain integers, so on any platform", function()
    local row, sum = { 1.5, 0, -0.0, -3e200, 7 }, 0
    for column, cell in ipairs(row) do
      local bits = string.unpack("<i8", string.pack("<d", cell + 0.0))
      bits = (bits ~ bits >> 32) * (mix(column - 1) | 1)
      sum = sum + (bits ~ bits >> 29)
    end
    local found = require("pacile.data.digest").matrix(pacile.matrix.new { row })
    assert.equal(mix(mix(0) + sum) & (1 << 53) - 1, found:get(1, 1))
  end)
end)

describe("the options that decide what a cell means", function()
  local lines = rows_of("size,kind", 60, function(row)
    return ("%s,%s"):format(row % 5 == 0 and -999 or row, row % 5 ~= 0 and row < 20 and "low" or "high")
  end)
  local data = parse(lines, { target = "kind", missing = "-999" })
  local model = reloaded((pacile.certify(data, { kernel = "linear" })))

  it("are remembered by a model, however a row arrives", function()
    local expected = model:scores { { pacile.data.missing } }
    assert.equal(expected, model:scores(parse("size\n-999", { like = model })))
    assert.equal(expected, model:scores(parse("size\n-999")))
    assert.equal(expected, model:scores { { -999 } })
    assert.same(model:predict_one { size = 0 / 0 }, model:predict_one { size = -999 })
    assert.not_same(model:predict_one { size = 0 / 0 }, model:predict_one { size = -998 })
  end)

  it("are remembered by a shard, and by like", function()
    local shard = assert(pacile.accumulator.decode(pacile.accumulator.new():add(data):encode()))
    for _, like in ipairs { data, shard:fit { lambda = 1 } } do
      local cell = parse("size\n-999", { like = like }).x:get(1, 1)
      assert.is_true(cell ~= cell)
    end
  end)

  it("include the decimal mark and the mark between tags", function()
    local first = parse("a\ttags\n1,5\tx y\n2,5\ty", { tags = "tags", decimal = ",", tag_separator = " " })
    local later = parse("a\ttags\n1.234\tx y", { like = reloaded(pacile.learner.ridge {}:fit(first)) })
    assert.same({ { 1234 }, { 1, 1 } }, { later.x:row(1), later.y:row(1) })
    assert.equal(2.5, parse("a\ttags\n2.5\tx", { like = first }).x:get(1, 1))
  end)

  it("refuse nothing that reads without them", function()
    assert.equal(2, parse("size\nNA\n3", { like = model }):size())
  end)
end)

describe("an answer that the model lacks", function()
  local function tagged(seed, further)
    return rows_of("x,tags", 40, function(row)
      return ("%s,%s%s"):format((row % 2 * 2 - 1) * (1 + row / (100 + seed)), row % 2 == 1 and "a" or "b", further)
    end)
  end

  local function fitted(loss)
    return pacile.learner.ridge { loss = loss }:fit(parse(tagged(1, ""), { tags = "tags" }))
  end

  for name, case in pairs { zero_one = 1, f1 = 1 / 3 } do
    it("counts against the row under " .. name, function()
      local model = fitted(pacile.loss[name] { labels = 2 })
      local alike = parse(tagged(2, ";new"), { like = model })
      for _, fresh in ipairs { alike, parse(tagged(2, ";new"), { tags = "tags" }), alike:select { 3, 4 },
        pacile.data.concat { alike, alike } } do
        expect.close(case, model:risk(fresh))
        expect.close(case, model:certify(fresh).empirical_risk)
      end
    end)
  end

  it("counts as a missed label under Hamming, within the loss's range", function()
    local model = fitted()
    local certificate = model:certify(parse(tagged(2, ";new"), { like = model }))
    expect.close(1 / #model.label_names, certificate.empirical_risk)
    expect.contains(warnings_of(certificate), 'takes account of 1 tag that the model lacks, such as "new", in 40 of')
    assert.equal(1, model:risk(parse(tagged(2, ";n1;n2;n3;n4;n5"), { like = model })))
  end)

  it("counts against the metrics of evaluate", function()
    local folder = scratch.folder()
    assert(fitted():save(folder:path("model.json")))
    folder:write("new.csv", table.concat(tagged(2, ";new"), "\n"))
    local results = json.decode((command(folder, "evaluate model.json new.csv --json")))
    assert.same({ 0, 0 }, { results.metrics.subset_accuracy, results.metrics.hamming_loss })
  end)

  it("is an error if it is a class, where the loss defines one", function()
    local data = parse("x,kind\n-1,a\n-2,a\n1,b\n2,b", { target = "kind" })
    local model, text = pacile.learner.ridge {}:fit(data), "x,kind\n-1,a\n-1.5,c\n3,b\n-4,0"
    assert.equal(0.5, model:risk(parse(text, { like = model })))
    assert.equal(0.5, model:certify(parse(text, { target = "kind" })).empirical_risk)
    local ordinal = pacile.learner.ridge { loss = pacile.loss.ordinal { levels = 2 } }:fit(data)
    expect.raises('row 2 has the unknown class "c"', ordinal.risk, ordinal, parse(text, { like = ordinal }))
  end)

  it("gets a warning from an accumulator, as does a new category", function()
    local first, later = parse("sky,tags\ndull,a\nclear,b", { tags = "tags" }), "sky,tags\nstormy,a;c\ndull,b"
    for _, batch in ipairs { parse(later, { tags = "tags" }), parse(later, { like = first }) } do
      local sums = pacile.accumulator.new():add(first)
      assert.same({}, sums.warnings)
      local text = table.concat(assert(pacile.accumulator.decode(sums:add(batch):encode())).warnings, "\n")
      expect.contains(text, '"stormy" is a new category')
      expect.contains(text, 'the tag "c" is left out')
    end
  end)
end)

describe("levels", function()
  local function levelled(names, options)
    return parse(rows_of("x,level", 60, function(row)
      return ("%s,%s"):format(row % #names + row / 1000, names[row % #names + 1])
    end), { target = "level", order = options and options.order })
  end

  it("follow the option order, without which costs get a warning that shows the order used", function()
    local words, loss = { "low", "medium", "high" }, pacile.loss.ordinal { levels = 3 }
    local model, certificate = pacile.certify(levelled(words, { order = words }), { loss = loss })
    assert.same({ words, {} }, { model.class_names, certificate.warnings })
    local costs = pacile.loss.multiclass { classes = 3, costs = { { 0, 1, 2 }, { 1, 0, 1 }, { 2, 1, 0 } } }
    expect.contains(reloaded((pacile.certify(levelled(words), { loss = costs }))).certificate,
      'in the order "high", "low", "medium"; to choose another, read the file with the option order')
    expect.fails('"high" is not in order', pacile.data.parse("x,y\n1,low\n2,high", { target = "y", order = { "low" } }))
  end)

  it("that are whole numbers keep their values", function()
    local loss, stars = pacile.loss.ordinal { levels = 5 }, levelled { 1, 3, 5 }
    for _, options in ipairs { { loss = loss }, { learner = pacile.learner.ridge { loss = loss } } } do
      local model, certificate = pacile.certify(stars, options)
      assert.same({ { "1", "2", "3", "4", "5" }, 5, {} },
        { model.class_names, model:predict_one { 2 }, certificate.warnings })
      assert.equal(1, model:risk(parse("x,level\n2,1", { like = model })))
    end
  end)
end)

describe("rows that depend on each other", function()
  local COPIES, rows, groups = 5, {}, {}
  local noise = pacile.data.new { x = pacile.rng(1):normal(60, 8), y = generate.labelled(60, 3, 1, 2).y }
  for row = 1, 60 * COPIES do
    rows[row], groups[row] = row % 60 + 1, "patient " .. row % 60
  end
  local copies = noise:select(rows)

  it("stay on one side as groups, and count once", function()
    for _, options in ipairs { { groups = groups, per_label = true }, { groups = "duplicates" },
      { prior_share = 0.5 } } do
      local _, certificate = pacile.certify(pacile.data.new { x = copies.x, y = copies.y, groups = groups }, options)
      assert.same({ 30, {}, false }, { certificate.m, certificate.warnings, certificate.beats_baseline })
      assert.is_true(certificate.bound > 0.35)
      expect.contains(certificate, "for a new group")
    end
  end)

  it("stay on one side in tuning", function()
    local data = pacile.data.new { x = copies.x, y = copies.y, groups = groups }
    local learner = pacile.learner.kernel_ridge { lambda = { 1e-6 } }
    assert.equal(0, learner:fit(copies).report.leave_one_out[1].risk)
    assert.is_true(learner:fit(data).report.leave_one_out[1].risk > 0.3)
    assert.is_true(pacile.cross_validate(learner, data).mean > 0.3)
  end)

  it("are measured by each group's mean", function()
    local model = pacile.learner.ridge {}:fit(parse("x,y\n-1,a\n-2,a\n1,b\n2,b", { target = "y" }))
    local fresh = parse("who,x,y\nP,-1,a\nP,-3,a\nP,5,a\nQ,1.5,b", { like = model, groups = "who" })
    local certificate = model:certify(fresh)
    assert.same({ { "P", "P", "P", "Q" }, 2 }, { fresh.groups, certificate.m })
    expect.close(1 / 6, certificate.empirical_risk)
  end)

  it("are named by a column, which is no feature, and which a model remembers", function()
    local lines = rows_of("patient_id,x,y", 40, function(row)
      return ("%d,%s,%d"):format(row % 10, row / 7, row % 3)
    end)
    local model = reloaded((pacile.certify(parse(lines, { target = "y", groups = "patient_id" }))))
    assert.same({ { "x" }, 5 }, { model.feature_names, model.certificate.m })
    assert.same({ "3" }, parse("patient_id,x\n3,1", { like = model }).groups)
    assert.is_nil(parse("x\n1", { like = model }).groups)
  end)
end)

describe("a saved model on its own training rows", function()
  local data = generate.labelled(400, 3, 2)
  local shuffled = data:select(pacile.rng(5):permutation(400))
  local sums = pacile.accumulator.new():add(data:select(generate.range(1, 300)))
    :add(data:select(generate.range(301, 400)))

  local some = data:select(generate.range(1, 100))
  local learnt = { certified = pacile.split.held_out(data, { test_share = 0.5 }), fitted = some, summed = some }

  for name, model in pairs {
    certified = pacile.certify(data, { kernel = "linear" }),
    fitted = pacile.learner.ridge {}:fit(data),
    summed = sums:fit { lambda = 1 },
  } do
    it("refuses to certify, in any order, and leaves out the rows that it learnt from: " .. name, function()
      local loaded, fresh = reloaded(model), generate.labelled(400, 3, 2, 2)
      expect.raises("needs fresh rows", loaded.certify, loaded, shuffled)
      local alone, mixed = loaded:certify(fresh), loaded:certify(pacile.data.concat { fresh, learnt[name] })
      assert.same({ {}, {}, 400 }, { alone.warnings, alone.notes, alone.m })
      expect.contains(mixed, "the model learnt from some of these rows")
      assert.is_true(mixed.bound >= alone.bound * 0.99)
    end)
  end

  it("leaves out those that were saved again with fewer digits, and no more", function()
    local function saved(rows, format)
      local x = rows.x:to_table()
      for _, cells in ipairs(x) do
        for column, cell in ipairs(cells) do
          cells[column] = tonumber(format:format(cell))
        end
      end
      return pacile.data.new { x = x, y = rows.y }
    end
    for width, format in pairs { [3] = "%.5g", [6] = "%.3g", [40] = "%.1f" } do
      local all = generate.labelled(1000, width, 2, 5)
      local old, new = all:select(generate.range(1, 600)), saved(all:select(generate.range(601, 1000)), format)
      local model = reloaded(pacile.learner.forest { trees = 10 }:fit(old))
      local alone = model:certify(new)
      local mixed = model:certify(pacile.data.concat { new, saved(old:select(generate.range(1, 200)), format) })
      assert.same({ {}, 400 }, { alone.notes, alone.m })
      assert.is_true(mixed.m > 380 and mixed.m <= 402)
      expect.close(alone.bound, mixed.bound, 0.01)
      assert.is_false(pcall(model.certify, model, saved(old, format)))
    end
  end)

  it("tells its rows from others whose inputs are as often equal, and finds a few among many", function()
    local function discrete(count, seed)
      local rng, x, y = pacile.rng(seed), {}, {}
      for row = 1, count do
        x[row], y[row] = { rng:integer(1, 20) / 10, rng:integer(1, 20) / 10 }, rng:uniform()
      end
      return pacile.data.new { x = x, y = y, quantity_names = { "y" } }
    end
    local model = pacile.learner.ridge {}:fit(discrete(1000, 1))
    assert.same({}, model:certify(discrete(500, 2)).notes)
    expect.contains(model:certify(pacile.data.concat { discrete(1000, 1), discrete(100, 2) }), "some of these rows")
    local many = generate.labelled(15000, 8, 1)
    model = pacile.learner.ridge {}:fit(many:select(generate.range(1, 5000)))
    expect.contains(model:certify(many:select(generate.range(4960, 15000))), "some of these rows")
  end)

  it("does not take rows that lie between evenly spaced ones for those", function()
    local function spaced(offset)
      local x = pacile.matrix.new({ generate.range(1, 300) }):transpose() * 0.01 + offset
      return pacile.data.new { x = x, y = generate.labelled(300, 1, 2).y }
    end
    assert.same({}, pacile.learner.ridge {}:fit(spaced(0)):certify(spaced(0.001)).notes)
  end)

  it("gets a warning from evaluate", function()
    local folder = scratch.folder()
    generate.arff(folder, "rows", data)
    command(folder, "certify rows.arff --kernel linear --output model.json")
    local _, errors, status = command(folder, "evaluate model.json rows.arff")
    assert.equal(0, status)
    expect.contains(errors, "the model learnt from these rows")
  end)

  it("keeps a fingerprint of bounded size", function()
    local large = { x = pacile.rng(1):normal(200000, 1), y = pacile.matrix.zeros(200000, 1) }
    assert.is_true(#pacile.learner.ridge { lambda = 1 }:fit(large):encode() < 100000)
  end)
end)

describe("a model whose threshold was chosen on fresh rows", function()
  it("refuses to certify on those rows again", function()
    local fresh = generate.labelled(200, 3, 1, 2)
    local model = pacile.learner.ridge {}:fit(generate.labelled(100, 3, 1))
    local loaded = assert(pacile.decode(select(2, model:certify(fresh, { goal = { recall = 0.6 } })):encode()))
    expect.raises("needs fresh rows", loaded.certify, loaded, fresh)
    assert.truthy(loaded:certify(generate.labelled(200, 3, 1, 3)).goal)
  end)
end)

describe("sampling each row with no seed", function()
  it("draws anew in each call", function()
    local model, signs = pacile.certify(generate.labelled(60, 2, 1), { prior_share = 0 }), 0
    for row = 1, 200 do
      local x = { { row, 1 } }
      local drawn = model:sample(x, { per_row = true, scores = true })[1]
      signs = signs + (drawn:get(1, 2) > model:scores(x):get(1, 2) and 1 or 0)
    end
    assert.is_true(signs > 70 and signs < 130)
  end)
end)

describe("a certificate's words", function()
  it("speak of errors for a LIBSVM file with one label in each row", function()
    for _, labels in ipairs { { 1, 2, 3 }, { 0.5, 1.25, 7 } } do
      local lines = rows_of("1 1:0.5", 30, function(row)
        return ("%s 1:%d"):format(labels[row % 3 + 1], row)
      end)
      expect.contains(pacile.certify(parse(lines)).certificate, "error rate")
    end
    assert.same({}, parse("1,2 1:1\n2 1:2").warnings)
    assert.same({}, parse("1 1:1\n 1:2").warnings)
  end)

  it("say what the F1 loss is", function()
    local _, certificate = pacile.certify(generate.labelled(50, 2, 1), { loss = pacile.loss.f1 { labels = 1 } })
    expect.contains(certificate, "the F1 of each row's own labels")
    expect.contains(warnings_of(certificate), "this bounds the error rate")
  end)

  it("claim to beat the constant only by a test", function()
    local close = 0
    for seed = 1, 20 do
      local _, certificate = pacile.certify(generate.labelled(60, 2, 1, seed), { kernel = "linear" })
      if certificate.bound < certificate.baseline and not certificate.beats_baseline then
        close = close + 1
        expect.contains(certificate, "the gap may be chance")
      end
    end
    assert.is_true(close > 0)
    expect.contains(pacile.certify(generate.labelled(900, 2, 1), { kernel = "linear" }).certificate,
      "the model beats it")
  end)
end)

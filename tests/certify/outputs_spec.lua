local expect = require "tests.support.expect"
local json = require "tests.support.json"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"
local scratch = require "tests.support.scratch"

local function csv(header, count, seed, line_of)
  local rng, lines = pacile.rng(seed), { header }
  for row = 1, count do
    lines[row + 1] = line_of(rng, row)
  end
  return table.concat(lines, "\n") .. "\n"
end

local function parse(text, options)
  return assert(pacile.data.parse(text, options))
end

local function binomial(errors, m, delta)
  return pacile.bound.binomial { delta = delta } { errors = errors, m = m }
end

-- Attacks score higher than other requests. The scores in the south say little.
local function requests(count, seed, share)
  return csv("region,kind,guess,margin", count, seed, function(rng)
    local region = rng:uniform() < 0.01 and "isle" or rng:uniform() < 0.2 and "south" or "north"
    local is_attack = rng:uniform() < (share or 0.2)
    local margin = (is_attack and 1 or -1) * (region == "south" and 0.3 or 1.5) + rng:normal()
    return ("%s,%s,%s,%.3f"):format(region, is_attack and "attack" or "fine", margin > 0 and "attack" or "fine", margin)
  end)
end

local TEXT = requests(2000, 1)

local function count(text, pattern)
  return select(2, text:gsub(pattern, ""))
end

local function wrong_in(region)
  return count(TEXT, region .. ",attack,fine") + count(TEXT, region .. ",fine,attack")
end

describe("given predictions", function()
  it("get the binomial bound on every row, however bad they are", function()
    local model, certificate = pacile.certify(parse(TEXT, { target = "kind", predicted = "guess" }))
    assert.equal(binomial(wrong_in(""), 2000, 0.05), certificate.bound)
    expect.contains(tostring(certificate), "never saw these rows")
    assert.equal("attack", model:answer { guess = "attack" })
    local flipped = TEXT:gsub(",(%a+)(,[-%d])", function(guess, rest)
      return (guess == "fine" and ",attack" or ",fine") .. rest
    end)
    assert.equal(binomial(2000 - wrong_in(""), 2000, 0.05),
      select(2, pacile.certify(parse(flipped, { target = "kind", predicted = "guess" }))).bound)
  end)

  it("are matched to the classes by name, and are wrong if they name none", function()
    local _, certificate = pacile.certify(parse("y,z\n1,1\n2,2\n10,10\n2,unsure\n10,2\n",
      { target = "y", predicted = "z" }))
    assert.equal(binomial(2, 5, 0.05), certificate.bound)
  end)

  it("may be label sets, quantities, rankings, losses or tags", function()
    local function risk(text, read, loss)
      local _, certificate = pacile.certify(parse(text, read), { loss = loss })
      return certificate.empirical_risk
    end
    expect.close(1 / 4, risk("a,b,p,q\n1,0,1,1\n0,1,0,1\n", { labels = { "a", "b" }, predicted = { "p", "q" } }))
    expect.close(2 / 6, risk("t,p\nx|y,y\ny,y|z\n", { tags = "t", predicted = "p" }))
    expect.close(2, risk("y,p\n1,2\n5,15\n", { quantity = "y", predicted = "p" }, pacile.loss.absolute { cap = { 3 } }))
    expect.close(1 / 2, risk("a,b,p,q\n1,2,1,2\n1,2,2,1\n", { labels = { "a", "b" }, predicted = { "p", "q" } },
      pacile.loss.permutation { items = 2 }))
    expect.close(1 / 2, risk("reply,wrong\n42,0\nParis,1\n", { row_loss = "wrong" }))
    expect.close(3, risk("grade\n1\n5\n", { row_loss = "grade" }, pacile.loss.given { range = { 1, 5 } }))
    expect.close(1 / 4, risk("Ann B-PER B-PER\nsings O B-PER\n\nRome B-LOC B-LOC\n",
      { format = "conll", predicted = 3 }))
  end)

  it("take a cap that was not given from rows that are set aside", function()
    local text = csv("y,p", 500, 2, function(rng)
      local x = rng:normal()
      return ("%.3f,%.3f"):format(x + rng:normal(), x)
    end)
    assert.equal(450, select(2, pacile.certify(parse(text, { target = "y", predicted = "p" }))).m)
    local model, certificate = pacile.certify(parse(text, { quantity = "y", predicted = "p" }),
      { goal = { coverage = 0.8 }, loss = pacile.loss.absolute { cap = { 4 } } })
    assert.equal(500, certificate.goal.m)
    expect.close(2 + certificate.goal.threshold, model:answer { p = 2 }.high, 1e-9)
  end)

  it("follow groups, time and copies with no option", function()
    local function certify(header, rows, line_of)
      return select(2, pacile.certify(parse(csv(header, rows, 3, line_of), { row_loss = "wrong" })))
    end
    local grouped = certify("user_id,wrong", 400, function(_, row)
      return ("u%d,%d"):format(row % 50, row % 50 < 10 and 1 or 0)
    end)
    assert.same({ "group", binomial(10, 50, 0.05) }, { grouped.unit, grouped.bound })
    local timed = certify("day,wrong", 300, function(rng, row)
      return ("2024-%02d-%02d,%d"):format((row - 1) // 25 + 1, (row - 1) % 25 + 1, rng:integer(0, 1))
    end)
    assert.same({ 300, { first = "2024-01-01", last = "2024-12-25" } }, { timed.m, timed.period })
    local line
    local copied = certify("age,length,wrong", 600, function(rng, row)
      line = row % 3 == 1 and ("%.3f,%.3f,%d"):format(rng:normal(), rng:normal(), rng:integer(0, 1)) or line
      return line
    end)
    assert.same({ true, 200 }, { copied.copies, copied.m })
  end)

  it("are refused where they could be misread", function()
    local function refuses(fragment, text, read, options)
      local data, problem = pacile.data.parse(text, read)
      return data and expect.raises(fragment, pacile.certify, data, options) or data or expect.fails(fragment, data,
        problem)
    end
    refuses("prediction is missing", "y,z\na,a\nb,\nb,b\n", { target = "y", predicted = "z" })
    refuses("has no score", "y,s\na,1\nb,\nb,2\n", { target = "y", score = "s" }, { goal = { recall = 0.5 } })
    refuses("no prediction is spelt", "y,z\ncat,0\ndog,1\n", { target = "y", predicted = "z" })
    refuses("another use", TEXT, { target = "kind", predicted = "kind" })
    refuses("name the true answers", TEXT, { predicted = "guess" })
    refuses("must hold numbers", TEXT, { target = "kind", score = "region" })
    refuses("do not say what the model predicts", TEXT, { target = "kind", score = "margin" })
    refuses("needs the model's scores", TEXT, { target = "kind", predicted = "guess" }, { goal = { recall = 0.5 } })
    refuses("a score for each", TEXT, { target = "kind", score = "margin" }, { goal = { coverage = 0.5 } })
    refuses("nothing is learnt", TEXT, { target = "kind", predicted = "guess" }, { method = "progressive" })
    refuses("outside the range", "l\n0\n2\n", { row_loss = "l" })
    refuses("the only goal is coverage", TEXT, { target = "kind", score = "margin", by = "kind" },
      { goal = { recall = 0.5 } })
  end)
end)

describe("a goal on given scores", function()
  local data = parse(TEXT, { target = "kind", score = "margin" })

  it("takes the least conservative order statistic that passes", function()
    local model, certificate = pacile.certify(data, { goal = { false_positive_rate = 0.02 } })
    local fine, threshold = {}, certificate.goal.threshold
    for margin in TEXT:gmatch(",fine,%a+,(%S+)") do
      fine[#fine + 1] = tonumber(margin)
    end
    table.sort(fine, function(a, b) return a > b end)
    local allowed = 0
    while binomial(allowed + 1, #fine, 0.04) <= 0.02 do
      allowed = allowed + 1
    end
    assert.is_true(certificate.goal.met and fine[allowed + 1] < threshold and threshold <= fine[allowed])
    assert.same({ "attack", "fine" },
      { model:answer { margin = threshold }, model:answer { margin = threshold - 1e-9 } })
  end)

  it("meets several goals, or says how near the rows come", function()
    local _, met = pacile.certify(data, { goal = { recall = 0.6, false_positive_rate = 0.1, precision = 0.6 } })
    assert.same({ true, 3 }, { met.goal.met, #met.goals })
    local _, missed = pacile.certify(data, { goal = { recall = 0.95, false_positive_rate = 0.02 } })
    assert.is_true(not missed.goal.met and missed.goals[1].supported < 0.3 and missed.goals[2].supported > 0.6)
    expect.contains(tostring(missed), "how near the rows come")
  end)

  it("abstains on both sides of where a margin decides", function()
    local model, certificate = pacile.certify(parse(TEXT, { target = "kind", predicted = "guess", score = "margin" }),
      { goal = { error = 0.1 } })
    expect.contains(certificate.goal.rule, "away from 0")
    assert.same({ "fine", nil, "attack" }, { model:answer { guess = "fine", margin = -3 },
      model:answer { guess = "attack", margin = 0.01 }, model:answer { guess = "attack", margin = 3 } })
  end)

  it("is watched alone, if asked", function()
    local model = pacile.certify(data, { goal = { false_positive_rate = 0.02 } })
    local wave = parse(requests(1000, 2, 0.7), { like = model })
    assert.is_true(pacile.monitor(model):add(wave).alarm)
    local monitor = pacile.monitor(model, { goal_only = true }):add(wave)
    assert.is_false(monitor.alarm)
    monitor = assert(pacile.monitor(model, { state = monitor:encode() }))
    assert.is_false(monitor:add(parse(requests(500, 3, 0.7), { like = model })).alarm)
    assert.is_true(monitor:add(parse(requests(1000, 4, 0.7):gsub(",attack,(%a)", ",fine,%1"), { like = model })).alarm)
  end)

  it("works for a user's own predictor", function()
    local rng, x, y = pacile.rng(5), {}, {}
    for row = 1, 600 do
      x[row] = { rng:normal() }
      y[row] = x[row][1] + 0.3 * rng:normal() > 0.5 and 2 or 1
    end
    local predictor = { predict = error, scores = function(_, rows) return rows * 100 end }
    local model, certificate = pacile.certify({ x = x, y = y, class_names = { "no", "yes" } },
      { learner = { fit = function() return predictor end }, goal = { recall = 0.8 } })
    assert.is_true(certificate.goal.met and certificate.goal.threshold > 10 and certificate.goal.threshold < 80)
    assert.same({ "yes", "no" }, { model:answer { 0.8 }, model:answer { 0.1 } })
    expect.raises("your own predictor", model.encode, model)
  end)
end)

describe("subgroups", function()
  it("each get the binomial bound at their share of δ", function()
    local _, certificate = pacile.certify(parse(TEXT, { target = "kind", predicted = "guess", by = "region" }))
    assert.equal(binomial(wrong_in(""), 2000, 0.025), certificate.bound)
    for place, name in ipairs { "isle", "north", "south" } do
      local own = certificate.subgroups[place]
      assert.same({ name, count(TEXT, name) }, { own.name, own.m })
      expect.close(binomial(wrong_in(name), own.m, 0.05 / 6), own.bound)
    end
  end)

  it("each get a threshold, and a new one gets the safest", function()
    local model, certificate = pacile.certify(parse(TEXT, { target = "kind", score = "margin", by = "region" }),
      { goal = { recall = 0.8 } })
    local isle, north, south = table.unpack(certificate.subgroups)
    assert.same({ false, false, true, true }, { certificate.goal.met, isle.goal.met, north.goal.met, south.goal.met })
    expect.contains(tostring(certificate), "to meet the goal in: isle.")
    local lowest = math.min(isle.goal.threshold, south.goal.threshold)
    for region, threshold in pairs { north = north.goal.threshold, south = south.goal.threshold, moon = lowest } do
      assert.equal("attack", (model:answer { region = region, margin = threshold }))
      assert.equal("fine", (model:answer { region = region, margin = threshold - 1e-6 }))
    end
  end)

  it("may be many, each with a threshold", function()
    local _, certificate = pacile.certify(parse(csv("shop,y,s", 6000, 6, function(rng, row)
      local is_yes = rng:uniform() < 0.45
      return ("s%d,%s,%.6f"):format(row % 60, is_yes and "yes" or "no", (is_yes and 5 or 0) + rng:normal())
    end), { target = "y", score = "s", by = "shop" }), { goal = { recall = 0.5 } })
    assert.is_true(certificate.goal.met and certificate.inequality.evidence.kl > 500 and certificate.bound < 0.6)
  end)
end)

describe("the command", function()
  local folder
  local COMMAND = scratch.lua .. " " .. scratch.quote(scratch.run("pwd"):match("[^\n]+") .. "/bin/pacile")

  local function run(words, wanted)
    local output, errors, status = scratch.run(("cd %s && %s %s"):format(scratch.quote(folder.root), COMMAND, words))
    local others = errors:gsub("pacile: warning: the goal [^\n]*\n", "")
      :gsub('pacile: warning: [^\n]*"probe"[^\n]*\n', "")
    assert.same({ wanted or 0, "" }, { status, others })
    return output
  end

  setup(function()
    folder = scratch.folder()
    folder:write("old.csv", TEXT)
    folder:write("new.csv", requests(1500, 7))
  end)

  teardown(function()
    folder:close()
  end)

  it("certifies a rule, in memory or as a stream, and then uses it like any model", function()
    local words = "certify old.csv --target kind --score margin --goal fpr=0.3 --goal recall=0.1 --by region --json "
    local first = json.decode(run(words .. "--output rule.json", 3))
    assert.same(first.subgroups, json.decode(run(words .. "--stream", 3)).subgroups)
    folder:write("scores.csv", "region,margin\nnorth,9\nnorth,-9\n")
    assert.equal("kind\nattack\nfine\n", run("predict rule.json scores.csv"))
    expect.contains(run("evaluate rule.json new.csv --check"), 'recall of "attack" in "south"')
    expect.contains(run("monitor rule.json new.csv --goal-only"), "(not watched)")
    local again = json.decode(run("certify new.csv --model rule.json --json --output again.json", 3))
    assert.same({ 1500, 2 }, { again.m, #again.goals })
    assert.not_equal(first.subgroups[2].goal.threshold, again.subgroups[2].goal.threshold)
    folder:write("newer.csv", requests(500, 8))
    run("compare rule.json again.json newer.csv")
  end)

  it("certifies a saved model in a stream as it does in memory", function()
    local function unrepeated(seed)
      local rng = pacile.rng(seed)
      return (requests(2000, seed):gsub("(%d)\n", function(digit)
        return digit .. rng:integer(0, 9999) .. "\n"
      end))
    end
    folder:write("first.csv", unrepeated(1))
    run("certify first.csv --target kind --score margin --goal precision=0.6 --output rule.json")
    run("certify first.csv --target kind --ignore guess --kernel linear --goal recall=0.7 --output learnt.json")
    folder:write("mixed.csv", unrepeated(1) .. unrepeated(9):match("\n(.*)") .. "north,probe,fine,0.5\n")
    for _, name in ipairs { "rule.json", "learnt.json" } do
      local words = "certify mixed.csv --json --model " .. name
      local whole, streamed = json.decode(run(words)), json.decode(run(words .. " --stream --memory 64"))
      assert.same({ whole.bound, whole.goal, whole.notes }, { streamed.bound, streamed.goal, streamed.notes })
      expect.contains(run("certify first.csv --stream --model " .. name .. " 2>&1", 1), "needs fresh rows")
    end
    local model = assert(pacile.load(folder:path "learnt.json"))
    expect.contains(model:certify(folder:path "mixed.csv"), "the model learnt from some of these rows")
    expect.fails("absent.csv", model:certify(folder:path "absent.csv"))
  end)

  it("finds copies among a rule's fresh rows by their other columns, and keeps them from its calibration", function()
    local function thrice(seed)
      local text = csv("kind,a,b,margin", 600, seed, function(rng)
        local is_attack = rng:uniform() < 0.4
        return ("%s,%.3f,%.3f,%.1f"):format(is_attack and "attack" or "fine", rng:normal(), rng:normal(),
          rng:normal() + (is_attack and 1 or -1))
      end)
      return text .. text:match("\n(.*)"):rep(2)
    end
    folder:write("first.csv", thrice(1))
    folder:write("second.csv", thrice(2))
    run("certify first.csv --target kind --score margin --goal precision=0.6 --output rule.json")
    for _, flags in ipairs { "", " --stream" } do
      local found = json.decode(run("certify second.csv --model rule.json --json" .. flags))
      assert.is_true(found.copies)
      expect.close(300, found.m, 50) -- one row of each set that calibration left alone
    end
  end)

  it("takes subgroups from a column that is not learnt from", function()
    local words = "certify old.csv --target kind --ignore guess,region --by region --kernel linear --json "
    for _, flags in ipairs { "--output blind.json", "--output blind.json --stream --sample-rows 300" } do
      assert.equal(3, #json.decode(run(words .. flags)).subgroups)
      local model = assert(pacile.load(folder:path "blind.json"))
      local scores = model:scores(parse("region,margin\nnorth,0.5\nsouth,0.5\nisle,0.5\n", { like = model }))
      assert.same({ scores:row(1), scores:row(1) }, { scores:row(2), scores:row(3) })
      expect.contains(run("evaluate blind.json new.csv --ignore region"), '"south"')
    end
    local subgroups = json.decode(run(words .. "--goal fpr=0.3 --output blind.json", 3)).subgroups
    assert.not_equal(subgroups[2].goal.threshold, subgroups[3].goal.threshold)
    assert.equal("attack", load(run("export blind.json"))().answer { region = "north", margin = 9 })
    local data = parse(TEXT, { target = "kind", ignore = { "guess", "region" }, by = "region" })
    local plain = parse(TEXT, { target = "kind", ignore = { "guess", "region" } })
    assert.same(pacile.learner.ridge {}:fit(plain):scores(plain):to_table(),
      pacile.learner.ridge {}:fit(data):scores(data):to_table())
    local lines = TEXT:match("\n(.*)"):gsub("(%a+),(%a+),%a+,([^\n]+)", '{"region":"%1","kind":"%2","margin":%3}')
    assert.equal(3, #select(2, pacile.certify(parse(lines, { target = "kind", ignore = "region", by = "region" }),
      { kernel = "linear" })).subgroups)
  end)

  it("keeps missing cells from being filled, and the ignored column out, when the subgroups change", function()
    local rng, lines = pacile.rng(1), { "region,shop,a,y" }
    for row = 1, 600 do
      local is_missing = rng:uniform() < 0.4
      lines[row + 1] = ("r%d,s%d,%s,%s"):format(rng:integer(1, 3), rng:integer(1, 2),
        is_missing and "" or rng:normal(), is_missing and "p" or "n")
    end
    local function part(first, last, options)
      return parse(lines[1] .. "\n" .. table.concat(lines, "\n", first, last), options)
    end
    local data = part(2, 301, { target = "y", ignore = "region", by = "region" })
    local model = pacile.learner.trees {}:fit(data)
    assert.equal(0, model:risk(data))
    local _, again = model:certify(part(302, 601, { like = model, by = "shop" }))
    expect.contains(pacile.report(again):gsub("&quot;", '"'):gsub("&#34;", '"'), 'ignore = { "region" }')
  end)

  it("evaluates given tags, and exports given losses", function()
    folder:write("tags.conll", "Ann B-PER B-PER\nsings O B-PER\n\nRome B-LOC B-LOC\n")
    run("certify tags.conll --predicted 3 --output tags.json")
    expect.close(2 / 3, json.decode(run("evaluate tags.json tags.conll --json")).metrics.span_precision)
    expect.contains(run("predict tags.json tags.conll"), "sings O B-PER B-PER")
    folder:write("grades.csv", "wrong\n0\n1\n0\n")
    run("certify grades.csv --row-loss wrong --output grades.json")
    expect.close(1 / 3, load(run("export grades.json"))().certificate.empirical_risk)
  end)

  it("describes a model that abstains under a user's own loss", function()
    local loss = pacile.loss.define {
      embed = function(y) return { y } end,
      decode = function(scores) return scores[1] > 0.5 and 1 or 0 end,
      value = function(z, y) return math.abs(z - y) end,
    }
    local x, y = pacile.rng(9):normal(1000, 1), {}
    for row, cell in ipairs(x:column(1)) do
      y[row] = cell + math.sin(row) > 0 and 1 or 0
    end
    local model, certificate = pacile.certify({ x = x, y = y }, { goal = { error = 0.15 },
      learner = pacile.learner.ridge { loss = loss, lambda = 0.01 } })
    assert.is_true(certificate.goal.met and certificate.goal.cost < 0.7)
    assert.same({ nil, 1 }, { (model:answer { 0 }), (model:answer { 1.4 }) })
    assert(model:save(folder:path("own.json")))
    expect.contains(run("describe own.json"), "The goal is met")
  end)
end)

describe("the outputs of real models", function()
  public_sets.spec(it, pending)("get their exact bounds, and tight goals", function()
    local function certify(file, read, goal)
      return select(2, pacile.certify(assert(pacile.data.read(public_sets.path(file), read)), { goal = goal }))
    end
    expect.close(0.130707, certify("outputs/adult.csv", { target = "income", predicted = "predicted" }).bound, 1e-5)
    local by_race = certify("outputs/adult.csv", { target = "income", predicted = "predicted", by = "race" }).subgroups
    expect.close({ 0.08883, 0.13956 }, { by_race[3].bound, by_race[5].bound }, 1e-4)
    local blocking = certify("outputs/adult.csv", { target = "income", score = "margin" },
      { false_positive_rate = 0.01 })
    assert.is_true(blocking.goal.met and blocking.goal.cost <= 0.61)
    local sets = certify("outputs/digits.csv", { target = "digit", score = { 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 } },
      { coverage = 0.98 })
    assert.is_true(sets.goal.met and sets.goal.cost <= 1.5)
  end)
end)

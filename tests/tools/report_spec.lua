local cases = require "tests.tools.report_cases"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local shell = require "tests.command.shell"
local xml = require "tests.support.xml"

local function all(elements, tag, class)
  local found = {}
  for _, element in ipairs(elements) do
    found[#found + 1] = element.tag == tag and (not class or element.attributes.class == class) and element or nil
  end
  return found
end

-- The text of the section whose heading starts so.
local function section(elements, title)
  for _, element in ipairs(all(elements, "section")) do
    if element.text:sub(1, #title) == title then
      return element.text
    end
  end
  return nil
end

local function percent(share)
  return ("%.4g%%"):format(100 * share)
end

describe("a report", function()
  for _, case in ipairs(cases) do
    it("is well-formed, needs nothing else, and computes the bound again: " .. case.name, function()
      local model, fresh = cases[case.name]()
      local page = xml(pacile.report(model, fresh))
      for _, element in ipairs(page) do
        assert.is_nil(("script img link a iframe object"):find("%f[%w]" .. element.tag .. "%f[%W]"))
        for name, value in pairs(element.attributes) do
          assert.is_falsy(name:find("^on") or name:find("src") or name:find("href") or value:find("%f[%a]nan"))
        end
      end
      assert.equal(1, #all(page, "h1"))
      expect.contains(section(page, "Its mistakes"), "Measured, not certified")
      expect.contains(section(page, "What it assumes"), model.certificate.assumptions[1]:sub(2))
      local printed, range = nil, model.certificate.range
      assert(load(all(page, "pre")[1].text, "the report", "t", {
        print = function(value) printed = value end,
        require = function() return { bound = pacile.bound, load = function() return model end } end,
      }))()
      expect.close(model.certificate.bound, range[1] + printed * (range[2] - range[1]))
      local written, sign = all(page, "h1")[1].text:gsub(",(%d)", "%1"):match("at most ([%d.]+)(%%?)%.$")
      local claimed = tonumber(written) / (sign == "%" and 100 or 1)
      assert.is_true(claimed >= model.certificate.bound - 1e-15 and claimed <= 1.001 * model.certificate.bound)
    end)
  end

  it("draws the measured loss, the bound and the baseline on one scale, and no more without rows", function()
    local model = cases.classes()
    local page, certificate = xml(pacile.report(model)), model.certificate
    for index, value in ipairs { certificate.empirical_risk, certificate.bound, certificate.baseline } do
      expect.close(value / certificate.baseline, all(page, "rect")[index].attributes.width:sub(1, -2) / 100, 1e-4)
    end
    assert.equal(3, #all(page, "rect"))
    assert.is_nil(section(page, "Its mistakes"))
    expect.contains(section(page, "To repeat"), model:encode():match('"checksum":"(%x+)"'))
  end)

  it("counts the confusion, and finds the column that matters and the weak slice", function()
    local model, fresh = cases.classes()
    local page, counts, north = xml(pacile.report(model, fresh)), { 0, 0, 0, 0 }, { wrong = 0, rows = 0 }
    local lines = cases.orders(400, 2):gmatch("\n([^\n]+)")
    for row, said in ipairs(model:predict(fresh):column(1)) do
      local truth = fresh.y:get(row, 1)
      counts[2 * truth + said - 2] = counts[2 * truth + said - 2] + 1
      if lines():find("north") then
        north.rows, north.wrong = north.rows + 1, north.wrong + (truth ~= said and 1 or 0)
      end
    end
    for index, count in ipairs(counts) do
      assert.equal(tostring(count), all(page, "td")[2 + index].text)
    end
    assert.equal(percent(model:risk(fresh)), all(page, "td")[1].text)
    assert.truthy(section(page, "The columns that matter"):find("answer%.%s*amount%+"))
    expect.contains(section(page, "Where it is weakest"),
      ("region is north (%d rows)%s"):format(north.rows, percent(north.wrong / north.rows)))
  end)

  it("names no weak slice where the mistakes fall by chance", function()
    local model = cases.classes()
    local rows = assert(pacile.data.parse(cases.orders(400, 3), { like = model }))
    local rng = pacile.rng(1)
    rows.y = model:predict(rows)
    for row = 1, rows:size() do
      rows.y:set(row, 1, rng:uniform() < 0.1 and 3 - rows.y:get(row, 1) or rows.y:get(row, 1))
    end
    expect.contains(section(xml(pacile.report(model, rows)), "Where it is weakest"), "No slice")
  end)

  it("gives a goal with its curve and the certified point, and says first if it is not met", function()
    local page = xml(pacile.report(cases.recall()))
    expect.contains(all(page, "h1")[1].text, 'the recall of "fraud" is at least 80%')
    assert.same({ 1, 1, 0 }, { #all(page, "polyline"), #all(page, "circle", "certified"), #all(page, "p", "alert") })
    page = xml(pacile.report(cases.unmet()))
    expect.contains(all(page, "p", "alert")[1].text, 'The goal of 99.9% for the precision of "fraud" is not met')
    assert.is_nil(all(page, "h1")[1].text:find("99.9"))
  end)

  it("has each goal's curve without rows, and after saving", function()
    for _, name in ipairs { "recall", "abstaining", "sets", "intervals", "subgroups" } do
      local model = assert(pacile.decode(cases[name]():encode()))
      local page = xml(pacile.report(model))
      assert.equal(#model.certificate.goals, #all(page, "polyline"))
      assert.equal(#model.certificate.goals, #all(page, "circle", "certified"))
    end
  end)

  it("draws a curve through points that some threshold gives", function()
    local rng, lines, rows = pacile.rng(1), { "kind,a,b,c,size,guess" }, {}
    for row = 1, 300 do
      local class, own = rng:integer(1, 3), { error = rng:normal() }
      for other = 1, 3 do
        own[other] = rng:uniform() * (other == class and 1 or 0.6)
      end
      rows[row], own.class = own, class
      lines[row + 1] = ("%s,%.17g,%.17g,%.17g,%.17g,0"):format(("abc"):sub(class, class), own[1], own[2], own[3],
        own.error)
    end
    -- `count` gives a row's hit and cost at a threshold, or nil where it does not count.
    local function check(reading, options, count)
      local model = assert(pacile.certify(assert(pacile.data.parse(table.concat(lines, "\n"), reading)), options))
      local curve, reached = model.report.goal_curves[1], {}
      for _, at in ipairs(rows) do
        local sums, counts = { 0, 0 }, { 0, 0 }
        for _, row in ipairs(rows) do
          for index, value in pairs { count(row, at) } do
            sums[index], counts[index] = sums[index] + value, counts[index] + 1
          end
        end
        reached[("%.6f %.6f"):format(sums[1] / counts[1], sums[2] / counts[2])] = true
      end
      assert.is_true(#curve.levels > 15)
      for index, level in ipairs(curve.levels) do
        assert.is_true(reached[("%.6f %.6f"):format(level, curve.costs[index])])
      end
    end
    local scores = { target = "kind", score = { "a", "b", "c" } }
    check(scores, { goal = { false_positive_rate = 0.1 }, positive = "a" }, function(row, at)
      local is_flagged = row[1] >= at[1]
      return row.class ~= 1 and (is_flagged and 1 or 0) or nil, row.class == 1 and (is_flagged and 0 or 1) or nil
    end)
    check(scores, { goal = { coverage = 0.9 } }, function(row, at)
      local least, size = math.min(at[at.class], math.max(table.unpack(row))), 0
      for _, score in ipairs(row) do
        size = size + (score >= least and 1 or 0)
      end
      return row[row.class] >= least and 1 or 0, size
    end)
  end)

  it("gives each subgroup's bound, names those that miss a goal, and slices by all the columns given", function()
    local model = cases.subgroups()
    local fresh = assert(pacile.data.parse(cases.outputs(400, 2), { target = "outcome", score = "margin" }))
    local page = xml(pacile.report(model, fresh))
    for _, subgroup in ipairs(model.certificate.subgroups) do
      local bound = section(page, "Subgroups by region"):match(subgroup.name .. " %b()at most ([%d.]+)%%") / 100
      assert.is_true(bound >= subgroup.bound - 1e-15 and bound < subgroup.bound + 1e-4)
      expect.contains(section(page, "On the rows"), ('Recall of "fraud" in "%s"'):format(subgroup.name))
    end
    assert.truthy(all(page, "p", "alert")[1].text:find("is not met in these subgroups: isles"))
    fresh = assert(pacile.data.parse(cases.graded(400, 2), { row_loss = "grade" }))
    page = xml(pacile.report(cases.losses(), fresh))
    expect.contains(section(page, "Where it is weakest"), "length is 0.792 to 0.999")
  end)

  it("says what the claim is about", function()
    expect.contains(all(xml(pacile.report((cases.groups()))), "h1")[1].text, "for a new customer")
    expect.contains(all(xml(pacile.report((cases.time()))), "p", "alert")[1].text, "future is not covered")
    expect.contains(all(xml(pacile.report((cases.gibbs()))), "h1")[1].text, "sampled predictor")
  end)

  it("warns of rows that contradict the claim, and of rows that the model learnt from", function()
    local model, fresh = cases.classes()
    local flipped = fresh:select(pacile.rng(1):permutation(fresh:size()))
    flipped.y = flipped.y * -1 + 3
    expect.contains(all(xml(pacile.report(model, flipped)), "p", "alert")[1].text, "contradict this claim")
    local text = pacile.report(model, assert(pacile.data.parse(cases.orders(600, 1), { like = model })))
    expect.contains(text, "they are no test of the certificate")
  end)

  it("keeps a user's text as text", function()
    local model, fresh = cases.hostile()
    local page = xml(pacile.report(model, fresh, { title = "\0<b>\255\u{FFFF}é\237\160\128" }))
    expect.contains(all(page, "h1")[1].text, cases.HOSTILE)
    expect.contains(section(page, "Where it is weakest"), "is " .. cases.HOSTILE)
    expect.contains(section(page, "Its mistakes"), "Unbroken\u{FFFD}\u{FFFD}")
    assert.equal("\u{FFFD}<b>\u{FFFD}\u{FFFD}é\u{FFFD}", all(page, "title")[1].text)
  end)

  it("takes a predictor of the user's own, which has no file", function()
    local rows = assert(pacile.data.parse(cases.orders(300, 1), { target = "outcome", ignore = { "region" } }))
    local learner = { fit = function(_, training)
      local own = pacile.learner.ridge({}):fit(training)
      return { predict = function(_, x) return own:predict(x) end,
        probabilities = function(_, x) return own:probabilities(x) end }
    end }
    local page = xml(pacile.report(pacile.certify(rows, { learner = learner, goal = { recall = 0.5 } }), rows))
    expect.contains(section(page, "To repeat"), "has no file")
  end)

  it("can be cancelled, and refuses what it can't report on", function()
    local model, fresh = cases.classes()
    expect.raises("cancelled", pacile.report, model, fresh, { progress = function() return false end })
    expect.raises("has no certificate", pacile.report, pacile.learner.ridge({}):fit(fresh))
    expect.raises("the model must be", pacile.report, model.certificate)
    expect.raises("has no labels", pacile.report, model, { x = fresh.x })
  end)

  it("is the same from the command, which never writes over its inputs", function()
    local folder, model, fresh = shell(), cases.recall()
    assert(model:save(folder:path("model.json")))
    folder:write("new.csv", cases.orders(400, 2))
    folder.succeed("PACILE report model.json new.csv --output report.html --title Q3")
    assert.equal(pacile.report(model, fresh, { title = "Q3" }), scratch.read(folder:path("report.html")))
    assert.equal(pacile.report(model), folder.succeed("PACILE report model.json"))
    for _, input in ipairs { "model.json", "new.csv" } do
      local _, errors, status = folder.run("PACILE report model.json new.csv --output " .. input)
      expect.contains(errors, "would overwrite")
      assert.equal(2, status)
    end
  end)
end)

local expect = require "tests.support.expect"
local pacile = require "pacile"
local rows = require "tests.support.stream_rows"
local scratch = require "tests.support.scratch"

local function with(options, more)
  local all = {}
  for _, part in ipairs { options, more or {} } do
    for key, value in pairs(part) do
      all[key] = value
    end
  end
  return all
end

local QUICK = { kernel = "linear" }
local FILES = with(QUICK, { read = rows.READ })

-- A learner that notes the rows that it is given, by their first feature.
local function spy(seen)
  return {
    fit = function(_, data)
      for _, value in ipairs(data.x:column(1)) do
        seen[value] = true
      end
      return pacile.learner.ridge { lambda = 0.01 }:fit(data)
    end,
  }
end

local function held_rows(data, seen)
  local held = {}
  for row, value in ipairs(data.x:column(1)) do
    held[#held + 1] = not seen[value] and row or nil
  end
  return held
end

local function labelled(count, groups)
  local rng, y = pacile.rng(3), {}
  local x = rng:normal(count, 3)
  for row = 1, count do
    y[row] = { x:get(row, 2) + rng:normal() > 0 and 1 or 0, x:get(row, 3) + rng:normal() > 1 and 1 or 0 }
  end
  return pacile.data.new { x = x, y = y, groups = groups }
end

describe("a stream's certificate", function()
  it("is the one that its held rows give in memory, for rows and for groups", function()
    local names = {}
    for row = 1, 900 do
      names[row] = "patient " .. row * row % 211
    end
    for _, data in ipairs { labelled(900), labelled(900, names) } do
      local seen = {}
      local model, streamed = pacile.certify(rows.batches(data, 128), { learner = spy(seen), per_label = true })
      local held = data:select(held_rows(data, seen))
      local direct = model:certify(held, { per_label = true })
      assert.same({ direct.m, direct.grouped }, { streamed.m, streamed.grouped })
      expect.close({ direct.bound, direct.empirical_risk, direct.labels[2].bound, direct.labels[1].empirical_risk },
        { streamed.bound, streamed.empirical_risk, streamed.labels[2].bound, streamed.labels[1].empirical_risk })
      expect.close(select(2, pacile.certify(data, QUICK)).baseline, streamed.baseline)
      local held_names = {}
      for _, name in ipairs(held.groups or {}) do
        held_names[name] = true
      end
      for row, name in ipairs(data.groups or {}) do
        assert.not_equal(held_names[name], seen[data.x:get(row, 1)])
      end
    end
  end)

  it("does not depend on the batches, or on how the rows are cut into files", function()
    local folder, lines = scratch.folder(), rows.lines(1200)
    local whole = assert(pacile.certify(folder:write("all.csv", rows.text(lines)), FILES))
    local parts = { folder:write("1.csv", rows.text(lines, 1, 3)), folder:write("2.csv", rows.text(lines, 4)) }
    assert.equal(whole:encode(), assert(pacile.certify(parts, FILES)):encode())
    for _, size in ipairs { 77, 5000 } do
      local _, certificate = pacile.certify(rows.batches(rows.data(1200), size), QUICK)
      assert.equal(whole.certificate:to_json(), certificate:to_json())
    end
    assert.not_equal(whole.certificate.bound, select(2, pacile.certify(parts, with(FILES, { seed = 2 }))).bound)
  end)

  it("holds out rows evenly through a sorted file, and other places for other rows", function()
    local places = {}
    for seed = 1, 2 do
      local x, y, seen = pacile.rng(seed):normal(2000, 1), {}, {}
      for row = 1, 2000 do
        y[row] = { row > 1000 and 1 or 0 }
      end
      local data = pacile.data.new { x = x, y = y }
      pacile.certify(data, { stream = true, learner = spy(seen), held_share = 0.5 })
      local held, early = held_rows(data, seen), 0
      for _, row in ipairs(held) do
        early = early + (row <= 1000 and 1 or 0)
      end
      assert.is_true(math.abs(early - 500) < 60 and math.abs(#held - early - 500) < 60)
      places[seed] = table.concat(held, " ", 1, 50)
    end
    assert.not_equal(places[1], places[2])
  end)

  it("comes with a model that nothing in the held-out rows has changed", function()
    -- The split depends on the rows, so this fixes it.
    local digest = require "pacile.data.digest"
    local honest = digest.rng
    finally(function()
      digest.rng = honest
    end)
    digest.rng = function(_, seed)
      return pacile.rng(seed)
    end
    local folder, lines, seen = scratch.folder(), rows.lines(1500), {}
    local options = { read = rows.READ, sample_rows = 300, held_share = 0.3, kernel = "linear" }
    pacile.certify(folder:write("a.csv", rows.text(lines)), { read = rows.READ, held_share = 0.3, learner = spy(seen) })
    local model = assert(pacile.certify(folder:path("a.csv"), options))
    lines[held_rows(rows.data(1500), seen)[1]] = "1000,1e6,zinc,yes"
    local other = assert(pacile.certify(folder:write("b.csv", rows.text(lines)), options))
    assert.equal(#model.feature_names + 1, #other.feature_names)
    local fresh = rows.data(200, 9)
    assert.is_true(model.report.stream.learnt_rows > 900)
    expect.close(model:scores(fresh), other:scores(fresh), 1e-12)
  end)

  it("lets the saved model recognise its rows", function()
    local data = rows.data(1500)
    local model = assert(pacile.decode(pacile.certify(rows.batches(data, 400), QUICK):encode()))
    expect.raises("needs fresh rows", model.certify, model, data)
    expect.contains(model:certify(rows.batches(data, 1400)()()), "the model learnt from some of these rows")
    assert.same({}, model:certify(rows.data(1500, 2)).notes)
  end)
end)

describe("several files", function()
  local folder = scratch.folder()

  local function certify(first, second)
    return pacile.certify({ folder:write("1.csv", first), folder:write("2.csv", second) }, FILES)
  end

  it("unite their categories and classes, in any order of columns", function()
    local model = assert(certify(rows.text(rows.lines(100)), "class,colour,b,a\n" .. ("maybe,pink,1,2\n"):rep(9)))
    assert.same({ "maybe", "no", "yes" }, model.class_names)
    assert.same({ "a", "b", "colour=blue", "colour=green", "colour=pink", "colour=red" }, model.feature_names)
  end)

  it("keep a column that one of them alone would leave out, or has empty", function()
    local unique = "a,b,colour,class\n"
    for row = 1, 10 do
      unique = unique .. ("%d,2,shade%s,no\n"):format(row, string.char(96 + row))
    end
    assert.equal(15, #assert(certify(unique, rows.text(rows.lines(100)))).feature_names)
    assert.equal(5, #assert(certify("a,b,colour,class\n1,2,,no\n3,4,,yes\n", rows.text(rows.lines(100)))).feature_names)
  end)

  it("are refused if they disagree", function()
    local good = rows.text(rows.lines(100))
    expect.fails('2.csv has no column "colour"', certify(good, "a,b,class\n1,2,no\n"))
    expect.fails("holds numbers here, and text in another file", certify(good, "a,b,colour,class\n1,2,3,no\n"))
    expect.fails("2.csv, line 3", certify(good, "a,b,colour,class\n1,2,red,no\n1,2,red\n"))
    expect.fails("are the same file", pacile.certify({ folder:path("1.csv"), folder:path("./1.csv") }, FILES))
    expect.fails("absent.csv", pacile.certify(folder:path("absent.csv"), FILES))
  end)
end)

describe("a stream", function()
  local folder = scratch.folder()

  it("fails if a file changes at any stage", function()
    for _, stage in ipairs { "finding the columns", "drawing a sample", "learning from all the rows", "solving",
      "splitting the rows", "measuring the held-out rows" } do
      local lines = rows.lines(400)
      local path, changed = folder:write("rows.csv", rows.text(lines)), false
      expect.fails("changed between two passes", pacile.certify(path, with(FILES, {
        sample_rows = 100,
        progress = function(report)
          if report.stage == stage and not changed then
            changed = folder:write("rows.csv", rows.text(lines) .. "1,2,red,no\n")
          end
        end,
      })))
    end
  end)

  it("fails if a function gives other rows, fewer, or the same in another order", function()
    local data = rows.data(200)
    for _, other in ipairs { rows.data(200, 2), rows.data(199), data:select(pacile.rng(1):permutation(200)) } do
      for from = 2, 3 do
        local calls = 0
        expect.fails("changed between two passes", pacile.certify(function()
          calls = calls + 1
          return rows.batches(calls >= from and other or data, 64)()
        end, QUICK))
      end
    end
  end)

  it("can be cancelled, and leaves no temporary file even while it runs", function()
    local temporary = scratch.folder()
    local output, errors = require "tests.support.child"([[
      local rows = require "tests.support.stream_rows"
      print(pcall(pacile.certify, rows.data(2000), { stream = true, sample_rows = 100,
        learner = pacile.learner.trees {},
        progress = function(report)
          if report.stage == "learning from all the rows" then
            refitting = true
          elseif refitting and report.stage == "boosting trees" then
            os.execute('ls -A "$TMPDIR" | wc -l; ls -l /proc/$PPID/fd | grep -c "$TMPDIR"')
            return false
          end
        end }))
      os.execute('ls -l /proc/$PPID/fd | grep -c "$TMPDIR"')
    ]], "export TMPDIR=" .. scratch.quote(temporary.root))
    assert.equal("", errors)
    assert.matches("^0\n1\nfalse\t[^\n]*cancelled\n0\n$", output)
  end)

  it("names the row of an answer that the loss does not take", function()
    local data = labelled(300)
    data.y:set(205, 1, 7)
    local _, problem = pacile.certify(rows.batches(data, 100), { loss = pacile.loss.hamming { labels = 2 } })
    assert.matches("counting its row 201 as row 1: .*row 5", problem)
  end)

  it("refuses what it can't do", function()
    local data = rows.data(50)
    expect.raises("needs the rows in memory", pacile.certify, data, { stream = true, method = "pac_bayes" })
    expect.raises("sample_rows goes only with files", pacile.certify, data, { sample_rows = 100 })
    expect.raises("a number of megabytes", pacile.certify, "a.csv", { memory = "lots" })
    expect.raises("not from a list", pacile.certify, "a.csv", { groups = { 1, 2 } })
    expect.raises("must return a function", pacile.certify, function() return data end)
    expect.fails("too few rows", pacile.certify(data:select { 1 }, { stream = true }))
    expect.fails("regular file", pacile.certify("/dev/null"))
  end)

  it("stops when it would hold more than its memory", function()
    local hoard = {}
    expect.raises("more than the 64 MB", pacile.certify, rows.batches(rows.data(400), 10), {
      memory = 64,
      progress = function()
        hoard[#hoard + 1] = pacile.matrix.zeros(1000, 1000)
      end,
    })
    assert.is_true(#hoard < 12)
  end)
end)

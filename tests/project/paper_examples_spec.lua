local expect = require "tests.support.expect"
local scratch = require "tests.support.scratch"

local it_with_gnuplot = scratch.run("command -v gnuplot") ~= "" and it or pending

-- The numbers on each line that an example prints.
local function run(script, ...)
  local rows = {}
  local function collect(line)
    local row = {}
    for word in line:gmatch("%S+") do
      row[#row + 1] = tonumber(word)
    end
    rows[#rows + 1] = #row > 0 and row or nil
  end
  local environment = setmetatable({ arg = { ... } }, { __index = _G })
  environment.print = function(text)
    text:gsub("[^\n]+", collect)
  end
  assert(loadfile("examples/" .. script, "t", environment))()
  return rows
end

describe("the paper's examples", function()
  it("show Theorems 3, 4 and 10 above the true excess risk, all falling with m", function()
    local rows = run("excess_risk.lua")
    assert.equal(4, #rows)
    for index, row in ipairs(rows) do
      local _, mean, theorem_3, theorem_4, gibbs, theorem_10, computable = table.unpack(row)
      assert.is_true(0 <= mean and mean <= theorem_3 and theorem_3 <= theorem_4)
      assert.is_true(gibbs <= theorem_10 and theorem_10 <= computable)
      for column = 2, index > 1 and 7 or 0 do
        assert.is_true(row[column] < rows[index - 1][column])
      end
    end
  end)

  it("reach L-BFGS's minimum with a loop of their own", function()
    local rows = run("own_loop.lua")
    expect.close(rows[2], rows[1], 1e-7)
  end)

  it("show the 0-1 embedding's larger penalty and error at ten labels", function()
    local rows = run("embedding_size.lua")
    local hamming, zero_one = rows[#rows - 1], rows[#rows]
    assert.same({ 210, 10240 }, { hamming[2], zero_one[2] })
    assert.is_true(zero_one[3] > 10 * hamming[3] and zero_one[4] > hamming[4])
  end)

  it_with_gnuplot("draw the figures that need no data set, with Figure 6's correlations", function()
    local folder = scratch.folder()
    for script, picture in pairs {
      ["02_identity_bound"] = "02",
      ["03_kl_by_width"] = "03",
      ["04_penalty_by_t"] = "04",
      ["05_relaxation_gap"] = "05",
      ["06_correlation"] = "06",
      ["10_std_and_lambda"] = "11_text",
    } do
      local command = ("%s examples/figures/%s.lua %s"):format(scratch.lua, script, scratch.quote(folder.root))
      -- Under `make sanitize` gnuplot inherits the leak checker, and would fail for leaks of its own.
      local _, errors, status = scratch.run("ASAN_OPTIONS=detect_leaks=0 " .. command)
      assert(status == 0, errors)
      expect.contains(scratch.read(folder:path("figure_" .. picture .. ".png")), "PNG")
    end
    local records = require("cjson").decode(scratch.read(folder:path("figure_06.json")))
    local summary = require("pacile").experiment.summarize(records, { by = { "m" }, value = "correlation" })
    expect.close({ 0.97, 0.99 }, { summary[1].mean, summary[5].mean }, 0.01)
  end)
end)

local expect = require "tests.support.expect"
local json = require "tests.support.json"
local pacile = require "pacile"
local shell = require "tests.command.shell"

-- The first rows of one seed are the same whatever their number. `shift` moves the boundary between the classes.
local function table_text(rows, seed, shift)
  local rng, lines = pacile.rng(seed), { "a,b,state" }
  for row = 1, rows do
    local a, b = rng:normal(), rng:normal()
    lines[row + 1] = ("%.4f,%.4f,%s"):format(a, b, a + 0.4 * rng:normal() > (shift or 0.7) and "sick" or "well")
  end
  return table.concat(lines, "\n") .. "\n"
end

describe("the command's guarantees", function()
  local folder

  local function run(words, expected_status)
    local output, errors, status = folder.run("PACILE " .. words)
    assert(status == (expected_status or 0), ("status %s: %s%s"):format(status, output, errors))
    return output, errors
  end

  local function certify(words, expected_status)
    return run("certify train.csv --target state --kernel linear " .. words, expected_status)
  end

  setup(function()
    folder = shell()
    folder:write("train.csv", table_text(1200, 1))
    folder:write("same.csv", table_text(400, 2))
    folder:write("changed.csv", table_text(400, 3, -0.5))
    folder:write("three.csv", "a,b\n-3,0\n0.7,0\n3,0\n")
    certify("--goal recall=0.9 --output recall.json")
  end)

  it("take a goal, and exit with 3 when it is not met", function()
    local goal = json.decode((certify("--goal precision=0.9 --positive well --json"))).goal
    assert.same({ "precision", 0.9, true, "well" }, { goal.name, goal.asked, goal.met, goal.positive })
    expect.contains(certify("--goal recall=0.999", 3), "more rows")
    expect.contains(select(2, certify("--goal recall", 2)), "such as recall=0.9")
    expect.contains(select(2, certify("--goal recall=high", 2)), "between 0 and 1")
  end)

  it("predict sets and abstentions, and evaluate their guesses", function()
    certify("--goal coverage=0.97 --output sets.json")
    assert.equal("state\nwell\nsick|well\nsick\n", (run("predict sets.json three.csv")))
    expect.contains(run("predict sets.json three.csv --json"), '{"state":["sick","well"]}')
    certify("--goal error=0.05 --output careful.json")
    assert.equal('{"state":"well"}\n{"state":null}\n{"state":"sick"}\n', (run("predict careful.json three.csv --json")))
    local sets, careful = json.decode((run("evaluate sets.json same.csv --json"))),
      json.decode((run("evaluate careful.json same.csv --json")))
    assert.equal(sets.risk, careful.risk)
    assert.is_true(careful.goal.measured < careful.risk and careful.goal.cost > 0 and sets.goal.cost > 1)
    expect.contains(run("evaluate careful.json same.csv"), "error rate when it answers")
  end)

  it("give a verdict, which --check turns into the exit status", function()
    assert.equal("consistent", json.decode((run("evaluate recall.json same.csv --check --json"))).verdict)
    assert.equal("contradicted", json.decode((run("evaluate recall.json changed.csv --json"))).verdict)
    expect.contains(run("evaluate recall.json changed.csv --check", 3), "contradict the certificate's")
    -- One row in two is wrong, far above the bound, but two rows show nothing.
    folder:write("two.csv", "a,b,state\n-3,0,well\n3,0,well\n")
    assert.equal("consistent", json.decode((run("evaluate recall.json two.csv --check --json"))).verdict)
  end)

  it("compare two models, also on standard input", function()
    run("certify changed.csv --target state --kernel linear --output other.json")
    expect.contains(run("compare other.json recall.json same.csv"), "The second model is better")
    assert.equal(run("compare other.json recall.json same.csv --json"),
      (run("compare other.json recall.json - --json < same.csv")))
  end)

  it("monitor from run to run", function()
    expect.contains(run("monitor recall.json same.csv --state state.json"), "No alarm after 400 rows")
    local found = json.decode((run("monitor recall.json changed.csv --state state.json --json", 3)))
    assert.is_true(found.alarm and found.rows == 800 and found.alarm_row > 400)
    expect.contains(select(2, run("monitor recall.json changed.csv --state state.json", 3)), "in an earlier run")
    expect.contains(select(2, run("monitor recall.json same.csv --state recall.json", 2)), "would overwrite")
    expect.contains(select(2, run("monitor recall.json same.csv --state three.csv", 1)), "not a pacile monitor")
  end)

  it("monitor a log that grows, and then is replaced", function()
    for _, step in ipairs { { 100, 2, 100 }, { 100, 2, 100 }, { 400, 2, 400 }, { 50, 4, 450 } } do
      folder:write("log.csv", table_text(step[1], step[2]))
      local found = json.decode((run("monitor recall.json log.csv --state log.json --growing --json")))
      assert.equal(step[3], found.rows)
      if found.rows == 400 then
        assert.equal(json.decode((run("monitor recall.json same.csv --json"))).evidence, found.evidence)
      end
    end
  end)

  it("run a progressive model's stages with --sample", function()
    certify("--method progressive --stages 3 --output stages.json")
    expect.contains(select(2, run("predict stages.json three.csv")), "use --sample")
    local output, errors = run("predict stages.json three.csv --sample")
    assert.same({ "state\nwell\n", "" }, { output:sub(1, 11), errors })
    assert.is_number(json.decode((run("evaluate stages.json same.csv --check --json"))).gibbs_risk)
  end)
end)

local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local json = require "tests.support.json"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local COMMAND = scratch.lua .. " " .. scratch.quote(scratch.run("pwd"):match("[^\n]+") .. "/bin/pacile")

describe("the command", function()
  local folder, data

  local function run(words)
    return scratch.run(("cd %s && %s"):format(scratch.quote(folder.root), (words:gsub("PACILE", COMMAND))))
  end

  local function succeed(words)
    local output, errors, status = run(words)
    assert.same({ "", 0 }, { errors, status })
    return output
  end

  -- The model learnt from some of these rows.
  local function evaluate(words)
    local output, errors, status = run(words)
    assert.equal(0, status)
    expect.contains(errors, "the model learnt from these rows")
    return output
  end

  local function assert_stops(status, fragment, words)
    local output, errors, actual = run(words)
    assert.same({ "", status }, { output, actual })
    expect.contains(errors, fragment)
    assert.is_nil(errors:find("%.lua"))
  end

  setup(function()
    folder = scratch.folder()
    data = assert(pacile.data.read(generate.arff(folder, "rows", generate.labelled(120, 3, 3))))
    succeed("PACILE certify rows.arff --output model.json")
  end)

  teardown(function()
    folder:close()
  end)

  it("certifies as the library does", function()
    local model, certificate = pacile.certify(data)
    assert.equal(tostring(certificate) .. "\n", succeed("PACILE certify rows.arff"))
    assert.equal(model:encode(), scratch.read(folder:path("model.json")))
    local loss = pacile.loss.hamming { labels = 3, weights = { 1, 2, 3 }, false_negative = 2 }
    local _, costly = pacile.certify(data, { loss = loss, delta = 0.1, seed = -3, prior_share = 0.2, per_label = true })
    assert.equal(costly:to_json() .. "\n", succeed("PACILE certify - --labels -3 --json --delta=0.1 --seed -3 "
      .. "--prior_share 0.2 --per-label --weights 1,2,3 --false-negative 2 < rows.arff"))
  end)

  it("takes every built-in loss", function()
    local lines = { "x,class,first,second" }
    for row = 1, 40 do
      lines[row + 1] = ("%d,%d,%d,%d"):format(row, row // 15, row // 21 + 1, 2 - row // 21)
    end
    folder:write("ranks.csv", table.concat(lines, "\n"))
    for loss, rest in pairs {
      hamming = "rows.arff",
      zero_one = "rows.arff --outputs seen",
      f1 = "rows.arff",
      top_k = "rows.arff --k 2",
      hierarchy = "rows.arff --parents 0,0,0",
      multiclass = "ranks.csv --target class --costs '0,1,2;1,0,1;2,1,0'",
      ordinal = "ranks.csv --target class",
      ndcg = "ranks.csv --labels first,second",
      permutation = "ranks.csv --labels=-2",
    } do
      assert.equal(loss,
        json.decode(succeed(("PACILE certify --json --output m.json --loss %s %s"):format(loss, rest))).loss)
      assert.is_true(json.decode(evaluate("PACILE evaluate m.json --json " .. rest:match("%S+"))).risk < 0.6)
      assert.truthy(succeed("PACILE predict m.json " .. rest:match("%S+")):find("\n%d"))
    end
  end)

  it("predicts by column name from a file without labels, as CSV or JSON Lines", function()
    folder:write("new.csv", "f3,f1,f2\n0.5,-1,2\n")
    local labels = pacile.certify(data):predict_one { -1, 2, 0.5 }
    assert.equal(("l1,l2,l3\n%d,%d,%d\n"):format(table.unpack(labels)), succeed("PACILE predict model.json new.csv"))
    assert.equal(('{"l1":%d,"l2":%d,"l3":%d}\n'):format(table.unpack(labels)),
      succeed("PACILE predict model.json - --json < new.csv"))
    expect.close(pacile.certify(data):label_scores({ { -1, 2, 0.5 } }):get(1, 2),
      json.decode(succeed("PACILE predict model.json new.csv --json --scores")).l2)
  end)

  it("writes class names that can't become formulas", function()
    folder:write("evil.csv", 'x,@kind\n' .. ('0,"=HYPERLINK(""a"")"\n9,plain\n'):rep(15))
    succeed("PACILE certify evil.csv --target @kind --output evil.json")
    assert.equal("'@kind\n\"'=HYPERLINK(\"\"a\"\")\"\nplain\n",
      succeed("PACILE predict evil.json evil.csv | head -n 3"))
  end)

  it("warns when the certificate does not cover the predictor that runs", function()
    succeed("PACILE certify rows.arff --method pac_bayes --output gibbs.json")
    expect.contains(select(2, run("PACILE predict gibbs.json rows.arff")), "covers sampled predictors")
    local drawn = assert(pacile.load(folder:path("gibbs.json"))):sample(data, { seed = 5, per_row = true })[1]
    assert.equal(drawn, assert(pacile.data.parse(succeed("PACILE predict gibbs.json rows.arff --sample --seed 5"))).x)
    assert_stops(1, "needs a model with a posterior", "PACILE predict model.json rows.arff --sample")
  end)

  it("evaluates", function()
    local results = json.decode(evaluate("PACILE evaluate model.json rows.arff --json --per-label"))
    expect.close(pacile.certify(data):risk(data), results.metrics.hamming_loss)
    assert.same({ 120, "l2" }, { results.rows, results.labels[2].name })
    expect.contains(evaluate("PACILE evaluate model.json rows.arff --per-label"), "micro_f1")
  end)

  it("describes", function()
    folder:write("small.csv", "id,size,a,b\n1,NA,1,0\n2,3,1,0\n3,4,1,1\n4,5,0,0\n")
    local summary = json.decode(succeed("PACILE describe small.csv --labels a,b --json"))
    assert.same({ 4, 1, 1, 1 }, { summary.rows, summary.features, summary.missing_cells, #summary.warnings })
    assert.same({ { name = "a", count = 3, share = 0.75 }, { name = "b", count = 1, share = 0.25 } }, summary.labels)
    assert.truthy(succeed("PACILE describe small.csv --labels a,b"):find("missing cells  1\n.*a +3 +0.75.*warning: "))
  end)

  it("exits with 2 on bad usage, and 1 on failure", function()
    assert_stops(2, "command is required", "PACILE")
    assert_stops(2, "Did you mean '--delta'", "PACILE certify rows.arff --detla 0.1")
    assert_stops(2, "delta must be", "PACILE certify absent.arff --delta 2")
    assert_stops(2, "format must be", "PACILE describe rows.arff --format xls")
    assert_stops(2, "needs the setting k", "PACILE certify rows.arff --loss top_k")
    assert_stops(1, "absent.arff", "PACILE certify absent.arff")
    assert_stops(1, "must be 0 or 1", "PACILE certify rows.arff --labels 2 --loss hamming")
    assert_stops(1, "not a pacile model", "PACILE predict rows.arff rows.arff")
    for _, words in ipairs { "describe rows.arff", "--version", "--help", "certify --help" } do
      assert_stops(1, "can't write the results", ("PACILE %s > /dev/full"):format(words))
    end
    expect.contains(succeed("PACILE --version"), pacile.info().version)
  end)

  -- The signal comes once the command has opened the pipe, and while it waits for rows.
  it("exits with 130 on Ctrl-C, and saves nothing", function()
    succeed("mkfifo pipe")
    for _, words in ipairs { "certify pipe --output stopped.json", "predict model.json pipe", "describe pipe" } do
      assert_stops(130, "pacile: interrupted\n",
        ("{ PACILE %s & exec 3> pipe; kill -INT $!; exec 3>&-; wait $!; }"):format(words))
    end
    assert.is_nil(io.open(folder:path("stopped.json")))
  end)

  it("is the only part that needs argparse", function()
    assert.equal("nil\n", (scratch.run(scratch.lua .. [[ -e 'require "pacile" print(package.loaded.argparse)']])))
  end)
end)

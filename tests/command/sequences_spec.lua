local commands = require "tests.support.commands"
local expect = require "tests.support.expect"
local json = require "tests.support.json"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local COMMAND = scratch.lua .. " " .. scratch.quote(scratch.run("pwd"):match("[^\n]+") .. "/bin/pacile")

describe("the command, on sequences,", function()
  local folder = scratch.folder()

  local function succeed(words, input)
    folder:write("input", input or "")
    local output, errors, status = scratch.run(("cd %s && cat input | %s %s"):format(scratch.quote(folder.root),
      COMMAND,
      words))
    assert(status == 0, errors)
    return output
  end

  setup(function()
    folder:write("train.txt", commands.conll(80, 1))
    expect.contains(succeed "certify train.txt --loss span --output m.json", "Expected span loss")
  end)

  it("writes the input back with a column of tags", function()
    local input = "# id = 1\nann\nplay\nsome\njazz\n\n\n-DOCSTART-\n\n"
    assert.equal("# id = 1\nann\tO\nplay\tO\nsome\tO\njazz\tB-genre\n\n\n-DOCSTART-\n\n",
      succeed("predict m.json -", input))
    assert.equal(commands.conll(80, 1):gsub("( %S+)\n", "%1%1\n"), succeed "predict m.json train.txt")
  end)

  it("gives probabilities, and JSON Lines", function()
    local input = "ann\nplay\nsome\njazz\n\n\n"
    assert.truthy(succeed("predict m.json - --probabilities", input):find("\njazz\tB%-genre\t0%.9%d*\n"))
    assert.same({ tokens = { "ann", "play", "some", "jazz" }, tags = { "O", "O", "O", "B-genre" } },
      json.decode(succeed("predict m.json - --json", input)))
  end)

  it("fills in CoNLL-U, with its comments and ranges intact", function()
    local text = scratch.read("tests/fixtures/cases/multiword.conllu")
    folder:write("train.conllu", text:rep(10))
    succeed "certify train.conllu --output u.json"
    assert.equal(text, succeed("predict u.json -", (text:gsub("\t%u%u%u+\t", "\t_\t"))))
  end)

  it("adds a column to a table", function()
    folder:write("train.csv", "s,size,tag\n" .. ("1,5,big\n1,-5,small\n2,-4,small\n2,6,big\n"):rep(10))
    succeed "certify train.csv --sequence s --output t.json"
    assert.equal('note,size,s,predicted\n"a,b",7,x,big\nc,-7,x,small\nd,5,y,big\n',
      succeed("predict t.json -", 'note,size,s\n"a,b",7,x\nc,-7,x\nd,5,y\n'))
  end)

  it("measures tokens and spans, with a tag that is new", function()
    folder:write("test.txt", "ann O\nplay O\nsome O\njazz B-genre\n\nann B-who\nplay O\nsome O\njazz B-genre\n")
    local results = json.decode(succeed "evaluate m.json test.txt --json")
    assert.same({ 7 / 8, 1, 0.8 }, { results.metrics.token_accuracy, results.metrics.span_precision,
      results.metrics.span_f1 })
    assert.same({ "who", 0 }, { results.spans[2].name, results.spans[2].recall })
    assert.truthy(succeed("evaluate m.json test.txt"):find("\ngenre +2 +2 "))
  end)

  it("samples the stages of a progressive model", function()
    local noise, rng = {}, pacile.rng(1)
    for row = 1, 60 do
      noise[row] = ("w%d %s\n\n"):format(row % 20, rng:uniform() < 0.5 and "x" or "y")
    end
    folder:write("noise.conll", table.concat(noise) .. "\n")
    succeed "certify noise.conll --method progressive --output p.json"
    local sampled = succeed "predict p.json noise.conll --sample --seed 1"
    assert.equal(sampled, succeed "predict p.json noise.conll --sample --seed 1")
    assert.not_equal(sampled, succeed "predict p.json noise.conll")
  end)

  it("writes _ where the model abstains", function()
    local model = pacile.certify(commands.data(700, 1, 0.4), { goal = { error = 0.04 }, held_share = 0.8 })
    assert(model:save(folder:path "a.json"))
    local rooms = commands.conll(40, 2)
    local output = succeed("predict a.json - --probabilities", rooms)
    assert.truthy(output:find("\nthe O _ _\n") and output:find("\nsome O O [01]"))
  end)

  it("describes the data and the model", function()
    expect.contains(succeed "describe train.txt", "B-genre")
    expect.contains(succeed "describe m.json", "span loss")
  end)
end)

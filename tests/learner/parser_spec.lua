local best_tree = require "pacile.runtime.parser.tree"
local core = require "pacile.core"
local expect = require "tests.support.expect"
local json = require "tests.support.json"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local treebank = require "tests.support.treebank"

local COMMAND = scratch.lua .. " " .. scratch.quote(scratch.run("pwd"):match("[^\n]+") .. "/bin/pacile")

local function is_tree(heads)
  local roots = 0
  for word, head in ipairs(heads) do
    roots = roots + (head == 0 and 1 or 0)
    for _ = 1, #heads do
      word = heads[word] or 0
    end
    if word ~= 0 then
      return false
    end
  end
  return roots == 1
end

local function gain_of(heads, gains)
  local sum = 0
  for word, head in ipairs(heads) do
    sum = sum + gains[word][head + 1]
  end
  return sum
end

local function most_gain(gains, heads)
  local word, most = #heads + 1, -1
  if word > #gains then
    return is_tree(heads) and gain_of(heads, gains) or -1
  end
  for head = 0, #gains do
    heads[word] = head
    most = math.max(most, head ~= word and most_gain(gains, heads) or -1)
    heads[word] = nil
  end
  return most
end

describe("the parser", function()
  it("decodes the best tree with one root, projective or not", function()
    local rng = pacile.rng(1)
    for trial = 1, 200 do
      local gains, words = {}, rng:integer(1, 5)
      for word = 1, words do
        gains[word] = {}
        for head = 1, words + 1 do
          gains[word][head] = trial % 2 == 0 and rng:uniform() or rng:integer(0, 2) / 2
        end
      end
      local heads = best_tree(gains)
      assert.is_true(#heads == words and is_tree(heads))
      expect.close(most_gain(gains, {}), gain_of(heads, gains), 1e-12)
      assert.same(heads, (core.parser.tree(gains)))
    end
  end)

  it("decodes long sentences in an export as in the library, ties included", function()
    local rng = pacile.rng(2)
    for words = 6, 60 do
      local gains = rng:uniform(words, words + 1)
      gains = words % 2 == 0 and gains or core.matrix.at_least(gains, 0.7)
      local heads = core.parser.tree(gains)
      assert.is_true(is_tree(heads))
      assert.same(best_tree(gains:to_table()), heads)
    end
  end)

  it("learns arcs that cross", function()
    local words, tree = { "a", "b", "c", "d" }, { 3, 4, 0, 3 }
    local model = pacile.learner.auto({}):fit { tokens = { words }, trees = { tree } }
    assert.same(tree, model:answer(words))
    assert.same({}, model:answer {})
  end)

  it("is measured by wrong heads, or by wrong heads and labels", function()
    local z, y = { 2, 0, 2, 2, labels = { "a", "b", "x", "d" } }, { 2, 0, 2, 3, labels = { "a", "b", "c", "d" } }
    assert.equal(0.5, pacile.loss.attachment({}):value(z, y))
    assert.equal(0.25, pacile.loss.attachment({ labelled = false }):value(z, y))
  end)

  it("refuses what is no tree, and a sentence past its limit", function()
    for fragment, tree in pairs { ["in a cycle"] = { 0, 3, 2 }, ["2 roots"] = { 0, 0, 1 },
      ["word 2 is 4"] = { 0, 4, 1 }, ["a head for each word"] = { 0, 1 },
      ["a string for each word"] = { 0, 1, 1, labels = { "root" } } } do
      expect.raises(fragment, pacile.data.new, { tokens = { { "a", "b", "c" } }, trees = { tree } })
    end
    local text, options = treebank.conllu(2, 1), { target = "HEAD" }
    expect.fails("line 2: this sentence is no tree", pacile.data.parse(text:gsub("\t0\t", "\t1\t", 1), options))
    expect.fails("only some of its words", pacile.data.parse(text:gsub("\troot\t", "\t_\t", 1), options))
    local model, long = pacile.learner.parser({}):fit { tokens = { { "a" } }, trees = { { 0 } } }, {}
    for place = 1, 1001 do
      long[place] = "a"
    end
    expect.raises("at most 1000", model.answer, model, long)
  end)

  it("certifies CoNLL-U, fills in its HEAD and DEPREL, and is evaluated by UAS and LAS", function()
    local folder = scratch.folder()
    finally(function() folder:close() end)
    local function succeed(words)
      local output, errors, status = scratch.run(("cd %s && %s %s"):format(scratch.quote(folder.root), COMMAND, words))
      assert(status == 0, errors)
      return output
    end
    local fresh = treebank.conllu(3, 2):gsub("\n1\t", "\n1-2\tboth\t_\t_\t_\t_\t_\t_\t_\t_\n1\t")
    folder:write("train.conllu", treebank.conllu(100, 1))
    folder:write("bare.conllu", (fresh:gsub("\t%d+\t%a+\t_\t_\n", "\t_\t_\t_\t_\n")))
    folder:write("test.conllu", (fresh:gsub("nsubj", "obj")))
    expect.contains(succeed "certify train.conllu --target HEAD --output m.json", "tags and features as good as")
    expect.contains(succeed "certify train.conllu --target HEAD --labelled false --stream", "unlabelled attachment")
    assert.equal(fresh, succeed "predict m.json bare.conllu")
    local results = json.decode(succeed "evaluate m.json test.conllu --json")
    expect.close({ 1, 1 - 3 / results.tokens }, { results.metrics.uas, results.metrics.las }, 1e-12)
    succeed "report m.json test.conllu --output r.html"
    expect.contains(scratch.read(folder:path "r.html"), "mistakes")
  end)
end)

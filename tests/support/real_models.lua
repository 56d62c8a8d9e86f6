-- A model of each kind on the public sets, with the rows of its test file as a host would pass them.
local layout = require "pacile.data.layout"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"
local schema = require "pacile.data.schema"

local real_models = {}

local function learner(name, settings)
  return function()
    return { learner = pacile.learner[name](settings or {}) }
  end
end

local function loss(name, settings)
  return function()
    return { loss = pacile.loss[name](settings) }
  end
end

local function options(given)
  return function()
    return given
  end
end

local LAST = { target = -1 }
local ADULT, ADULT_TEST = "tables/adult-train.csv", "tables/adult-test.csv"

-- Name, file, the reader's options, certify's options, and the test file.
real_models.cases = {
  { "linear", ADULT, LAST, options { kernel = "linear" }, test = ADULT_TEST },
  { "trees", ADULT, LAST, learner("trees", { rounds = 100, leaves = 31 }), test = ADULT_TEST },
  { "adult", ADULT, LAST, test = ADULT_TEST },
  { "kernel", "scene-train.arff", {}, options { kernel = "rbf" }, test = "scene-test.arff" },
  { "landmarks", "tables/mammography.csv", LAST, options { kernel = "rbf" } },
  { "forest", "tables/phoneme.csv", LAST, learner "forest" },
  { "titanic", "tables/titanic.csv", { target = "survived", ignore = "alive" } },
  { "quantity", "tables/diamonds.csv", { quantity = "price" } },
  { "quantities", "tables/enb.arff", { quantity = { "Y1", "Y2" } } },
  { "ordinal", "tables/winequality-white.csv", LAST, loss("ordinal", { levels = 7 }) },
  { "hamming", "yeast.arff", {} },
  { "f1", "medical.arff", {}, loss("f1", { labels = 45 }) },
  { "zero_one", "emotions.arff", {}, loss("zero_one", { labels = 6 }) },
  { "top_k", "enron.arff", {}, loss("top_k", { labels = 53, k = 3 }) },
  { "ndcg", "emotions.arff", {}, loss("ndcg", { items = 6 }) },
  { "pac_bayes", "emotions.arff", {}, options { method = "pac_bayes" } },
  { "recall", "tables/mammography.csv", LAST, options { goal = { recall = 0.8 } } },
  { "precision", "tables/phoneme.csv", LAST, options { goal = { precision = 0.85 }, positive = "1" } },
  { "coverage", "digits.csv", { target = "digit" }, options { goal = { coverage = 0.97 } } },
  { "abstention", "tables/phoneme.csv", LAST, options { goal = { error = 0.05 } } },
  { "sms", "text/sms.tsv", { header = false, quote = false, target = 1, text = 2 } },
  { "banking77", "text/banking77-train.csv", { target = "category", text = "text" }, test = "text/banking77-test.csv" },
  { "snips", "sequences/snips-train.txt", {}, test = "sequences/snips-test.txt" },
  { "conll2000", "sequences/conll2000-train.txt", {}, test = "sequences/conll2000-test.txt" },
  { "sequoia", "sequences/fr_sequoia-ud-train.conllu", {}, test = "sequences/fr_sequoia-ud-test.conllu" },
}

-- Those of these names, or all.
function real_models.named(names)
  local by_name, chosen = {}, {}
  for _, case in ipairs(real_models.cases) do
    by_name[case[1]] = case
  end
  for index, name in ipairs(names) do
    chosen[index] = by_name[name] or error("there is no model " .. name)
  end
  return chosen[1] and chosen or real_models.cases
end

local function by_name(columns, cells)
  local row = {}
  for _, name, first, categories in layout.features(columns) do
    for offset, value in ipairs(categories and categories.values or {}) do
      row[name] = cells[first + offset - 1] == 1 and value or row[name]
    end
    row[name] = not categories and cells[first] == cells[first] and cells[first] or row[name]
  end
  return row
end

local function row_of(data, index)
  local columns = schema.of(data)
  if data.tokens then
    return data.tokens[index]
  elseif columns.texts and columns.width == 0 then
    return data.texts[index]
  elseif not (columns.texts or columns.categories[1]) then
    return data.x:row(index)
  end
  local row = by_name(columns, data.x:row(index))
  for _, name in ipairs(columns.texts or {}) do
    row[name] = (data.texts[name] or data.texts)[index]
  end
  return row
end

-- The model, the rows, and the same as a data set.
function real_models.prepare(case)
  local data = assert(pacile.data.read(public_sets.path(case[2]), case[3]))
  local model = pacile.certify(data, case[4] and case[4]())
  local test = case.test and assert(pacile.data.read(public_sets.path(case.test), case[3])) or data
  local rows = {}
  for index = 1, test:size() do
    rows[index] = row_of(test, index)
  end
  return model, rows, test
end

return real_models

-- Usage: structures.lua PYTHON
-- Rankings beside LightGBM's, and the parser beside the chain. All use one thread, so the times are of the processor.
local attachment = require "pacile.loss.attachment"
local json = require "pacile.support.json"
local measure = require "tests.bench.measure"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"
local scratch = require "tests.support.scratch"

local FOLDS, DOCUMENTS, CALLS = 5, 100, 1001

local function timed(rounds, action, ...)
  local times, result = {}, nil
  for round = 1, rounds do
    local start = os.clock()
    result = action(...)
    times[round] = os.clock() - start
  end
  return measure.median(times), result
end

local function rankings(path)
  local data, loss = assert(pacile.data.read(path)), 0
  for fold = 0, FOLDS - 1 do
    local train, test = {}, {}
    for row = 1, data:size() do
      table.insert((row - 1) % FOLDS == fold and test or train, row)
    end
    loss = loss + #test * pacile.learner.auto({}):fit(data:select(train)):risk(data:select(test))
  end
  local learner = pacile.learner.lambdamart { rounds = 100, leaves = 31, rate = 0.1, bins = 255, least_rows = 20,
    feature_share = 1, penalty = 0 }
  local training, model = timed(3, learner.fit, learner, data)
  local parts = {}
  for row = 1, 20 do
    parts[row] = data.items[row].x
  end
  local documents = pacile.matrix.stack(parts):select_rows(pacile.rng(1):permutation(DOCUMENTS)):to_dense()
  local output, errors, status = scratch.run(("%s tests/bench/ranking_peer.py %s"):format(arg[1], scratch.quote(path)))
  local peer = status == 0 and json.decode(output) or error(errors)
  print(("NDCG@10 of the default over %d folds: %.4f"):format(FOLDS, 1 - loss / data:size()))
  print(("LambdaMART trains in %.3f s, and LightGBM in %.3f s"):format(training, peer.training))
  print(("It ranks %d documents in %.0f µs as a matrix, and in %.0f µs as Lua lists"):format(DOCUMENTS,
    1e6 * timed(CALLS, model.answer, model, documents), 1e6 * timed(CALLS, model.answer, model, documents:to_table())))
  print(("LightGBM scores them in %.0f µs as an array, and in %.0f µs as Python lists"):format(1e6 * peer.predicting,
    1e6 * peer.predicting_lists))
end

local function trees(path)
  for _, options in ipairs { { target = "HEAD" }, {} } do
    local data, learner = assert(pacile.data.read(path:format("train"), options)), pacile.learner.auto {}
    local training, model = timed(1, learner.fit, learner, data)
    local test = assert(pacile.data.read(path:format("test"), { like = model }))
    local predicting, outputs = timed(11, model.predict, model, test)
    print(("The %s trains in %.2f s, and predicts in %.4f s"):format(data.trees and "parser" or "chain", training,
      predicting))
    local words, attached, labelled = 0, 0, 0
    for row, tree in ipairs(test.trees or {}) do
      words, attached = words + #tree, attached + attachment.right_words(outputs[row], tree, false)
      labelled = labelled + attachment.right_words(outputs[row], tree, true)
    end
    io.write(test.trees and ("  UAS %.4f, LAS %.4f\n"):format(attached / words, labelled / words) or "")
  end
end

pacile.set_threads(1)
rankings(public_sets.path "ranking/lambdarank.txt")
trees(public_sets.path "sequences/fr_sequoia-ud-%s.conllu")

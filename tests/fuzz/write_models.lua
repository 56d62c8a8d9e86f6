-- Writes the model target's seeds into a folder: a small file for each loss, feature step and kind of certificate.
local check = require "pacile.support.check"
local item_rows = require "tests.support.item_rows"
local loss_cases = require "tests.support.loss_cases"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local structure_files = require "tests.support.structure_files"

local count = 0
local function write(saved)
  count = count + 1
  scratch.write(("%s/%d.json"):format(assert(arg[1], "name a folder"), count), saved:encode())
end

local rng, learner, features = pacile.rng(1), pacile.learner, pacile.features
for _, case in ipairs(loss_cases) do
  write(learner.ridge({ loss = case.loss, lambda = 1 }):fit { x = rng:normal(#case.answers, 2), y = case.answers })
end

local CSV = "size,city,a,b\n1.5,Oslo,1,0\n,Rome,0,1\n3,Oslo,1,1\n-2,,0,0\n0,Rome,0,1\n7,Oslo,1,0\n"
local data = assert(pacile.data.parse(CSV, { labels = -2 }))
local sparse = assert(pacile.data.parse("0,1 1:1 3:2\n1 2:1\n0 3:-1\n", { format = "libsvm" }))
local classes = assert(pacile.data.parse(CSV, { target = "a" }))
local nystrom = features.nystrom { landmarks = 2, kernel = pacile.kernel.polynomial {} }

write(learner.ridge({ features = { features.standardize {}, features.normalize {}, features.bias {} } }):fit(classes))
write(learner.ridge({ features = { nystrom } }):fit(data))
write(learner.kernel_ridge({}):fit(sparse))
write(learner.trees({ rounds = 2, leaves = 3 }):fit(classes))
write(learner.trees({ rounds = 2, together = true }):fit(data))
write(learner.forest({ trees = 2, features = { features.rank {} } }):fit(sparse))
write(learner.chain({ passes = 1, loss = pacile.loss.span {} }):fit {
  tokens = { { "a", "b", numbers = { { 1 }, { 2 } } } },
  tags = { { "O", "B-x" } },
})
write(learner.relaxed({ steps = 2 }):fit(data))
write((pacile.certify(data, { per_label = true })))
write((pacile.certify(data, { method = "pac_bayes" })))
for _, batch in ipairs { data, sparse, classes } do
  write(pacile.accumulator.new():add(batch))
end

local texts = pacile.data.new {
  texts = { "a b", "é", "a", "b é", "é é", "a a" },
  y = { 1, 2, 1, 2, 2, 1 },
  class_names = { "p", "q" },
}
write(learner.auto({ terms = 12 }):fit(texts))
write(learner.logistic({ features = { features.text { terms = 6 } } }):fit(texts))

local items, grades = item_rows.graded(6, 1)
write(learner.lambdamart({ rounds = 2, least_rows = 1 }):fit { items = items, y = grades })
for _, own in ipairs(structure_files) do
  local text = own.write(6, 1)
  local read = check.merge(own.read, own.ungrouped, { by = "region", format = own.extension })
  if not own.structure then
    local rows = assert(pacile.data.parse(text, read))
    write((rows.trees and learner.parser {} or learner.ridge { loss = own.loss, lambda = 1 }):fit(rows))
    write((pacile.certify(assert(pacile.data.parse(text, check.merge(read, own.given))), { loss = own.loss })))
  end
end

-- pacile predict MODEL FILE
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local core = require "pacile.core"
local csv_line = require "pacile.support.csv_line"
local input = require "pacile.command.input"
local json = require "pacile.support.json"
local load = require "pacile.model.load"
local protocol = require "pacile.loss.protocol"

---@param model pacile.Model
---@param sampling boolean
local function warn_unless_covered(model, sampling)
  local certificate = model.certificate
  if not certificate then
    console.note("warning: this model has no certificate")
  elseif sampling and certificate.predictor == "mean" then
    console.note("warning: the certificate covers the mean predictor, not a sampled one; leave out --sample")
  elseif not sampling and certificate.predictor == "gibbs" then
    local implied = certificate.mean_bound and " (it implies a bound twice as large for this one)" or ""
    console.note("warning: the certificate covers sampled predictors, not the mean" .. implied .. "; use --sample")
  end
end

---A function from a batch to its matrix of results.
---@param model pacile.Model
---@param arguments table
---@return fun(batch: pacile.Data): pacile.Matrix
local function predictor_for(model, arguments)
  local seed = arguments.seed
    and console.checking_usage(check.value, "--seed", tonumber(arguments.seed) or arguments.seed, check.seed)
  local rng = seed and core.rng.new(seed)
  return function(batch)
    if arguments.sample then
      return model:sample(batch, { rng = rng, per_row = true })[1]
    end
    return arguments.scores and model:label_scores(batch) or model:predict(batch)
  end
end

local function json_line(names, cells)
  local members = {}
  for index, name in ipairs(names) do
    members[index] = json.encode(name) .. ":" .. json.encode(cells[index])
  end
  return "{" .. table.concat(members, ",") .. "}"
end

return {
  name = "predict",
  summary = "Predict each row of a data file, as CSV or JSON Lines.",
  declare = function(command)
    command:argument("model", "a saved model")
    command:argument("file", "the data, with or without labels, or - for standard input")
    command:flag("--json", "write JSON Lines instead of CSV")
    command:mutex(
      command:flag("--sample", "draw a predictor from the posterior for each row, as a pac_bayes certificate assumes"),
      command:flag("--scores", "write each label's score in [0, 1]; they are not calibrated")
    )
    command:option("--seed", "fixes the draws of --sample; use a new one for each run (default: from the rows)")
  end,
  run = function(arguments)
    local model = console.expect(load.file(arguments.model))
    if arguments.sample and not model.posterior then
      console.stop("--sample needs a model with a posterior, such as one from --method pac_bayes")
    end
    warn_unless_covered(model, arguments.sample)
    local predict, names = predictor_for(model, arguments), model.label_names
    local classes = protocol.of(model.loss).output == "class" and model.class_names
    local header = not arguments.json and csv_line(names)
    input.each_batch(arguments, model, function(batch)
      local results = predict(batch)
      if header then
        console.print(header)
        header = false
      end
      for row = 1, results:shape() do
        local cells = results:row(row) --[[@as any[] ]]
        cells[1] = classes and classes[cells[1]] or cells[1]
        console.print(arguments.json and json_line(names, cells) or csv_line(cells))
      end
    end)
  end,
}

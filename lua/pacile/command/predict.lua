-- pacile predict MODEL FILE
local answers = require "pacile.data.answers"
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local core = require "pacile.core"
local files = require "pacile.support.files"
local flags = require "pacile.command.flags"
local input = require "pacile.command.input"
local kinds = require "pacile.command.kinds"
local lines = require "pacile.command.lines"
local models = require "pacile.model"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local structure = require "pacile.command.structure"
local wording = require "pacile.model.certificate.wording"

local COPY = { copy = { help = "columns of the input, such as an identifier, to write first", shape = "list" } }

---@param model pacile.Model
---@param sampling boolean
local function warn_unless_covered(model, sampling)
  local certificate = model.certificate
  for _, goal in ipairs(certificate and certificate.goals or {}) do
    if not goal.met then
      console.note(("warning: the goal of %s was not met; the certificate shows only that %s is %s"):format(
        core.format_number(goal.asked), wording.goal_title(certificate --[[@as any]], goal),
        wording.goal_level(goal)))
    end
  end
  if not certificate then
    console.note("warning: this model has no certificate")
  elseif sampling and certificate.predictor == "mean" then
    console.note("warning: the certificate covers the mean predictor, not a sampled one; leave out --sample")
  elseif not sampling and certificate.predictor == "gibbs" then
    local implied = certificate.mean_bound and " (it implies a bound twice as large for this one)" or ""
    console.note("warning: the certificate covers sampled predictors, not the mean" .. implied .. "; use --sample")
  end
end

---How to get a batch's results, and what columns they have.
---@class pacile.Columns
---@field names string[]
---@field results fun(batch: pacile.Data): any
---@field plain fun(results: any, row: integer): any
---@field cells fun(plain: any): any[]

---@param model pacile.Model
---@param arguments table
---@return fun(batch: pacile.Data): any
local function sampler(model, arguments)
  local seed = arguments.seed
    and console.checking_usage(check.value, "--seed", tonumber(arguments.seed) or arguments.seed, check.seed)
  local options = { rng = seed and core.rng.new(seed), per_row = true }
  if input.is_regular(arguments.file) then
    return function(rows)
      return model:sample(rows, options)[1]
    end
  end
  -- The draws depend on where batches end, which in a pipe is a matter of timing.
  return function(rows)
    local outputs = {}
    for row = 1, rows:size() do
      outputs[row] = model:sample(rows:select { row }, options)[1]
    end
    return batch.stack(outputs)
  end
end

---@param model pacile.Model
---@param arguments table
---@return pacile.Columns
local function columns_for(model, arguments)
  local state = models.state(model)
  local rule = rules.of(state)
  local numbers = arguments.scores and model.label_scores or arguments.probabilities and model.probabilities
  if numbers then
    return {
      names = answers.of_loss(protocol.of(model.loss)).names(state.schema),
      results = function(rows) return numbers(model, rows) end,
      plain = function(results, row) return results:row(row) end,
      cells = function(cells) return cells end,
    }
  end
  return {
    names = rule.columns(state),
    results = arguments.sample and sampler(model, arguments) or function(rows) return model:predict(rows) end,
    plain = function(results, row) return rule.plain(state, results, row) end,
    cells = function(output) return rule.cells(state, output) end,
  }
end

---@param model pacile.Model
---@param arguments table
local function write_lines(model, arguments)
  local columns, writer = columns_for(model, arguments), nil
  input.each_batch(arguments, model, function(rows)
    local results, cells = columns.results(rows), {}
    -- Classes repeat, and the writer formats each list of cells only once.
    local known = {}
    for row = 1, rows:size() do
      local output = columns.plain(results, row)
      cells[row] = known[output] or columns.cells(output)
      if math.type(output) == "integer" then
        known[output] = cells[row]
      end
    end
    writer = writer or lines.writer(columns.names, rawget(rows, "copied_names"), arguments.json)
    writer(cells, rawget(rows, "copied"))
  end, { answers = false, every_line = true, copy = flags.options(arguments, COPY).copy })
end

return {
  declare = function(command)
    command:argument("model", "a saved model")
    command:argument("file", "the data, with or without labels, or - for standard input")
    command:flag("--json", "write JSON Lines instead of CSV")
    command:mutex(
      command:flag("--sample", "draw a predictor for each row, as a pac_bayes or progressive certificate assumes"),
      command:flag("--scores", "write each label's score in [0, 1]; they are not calibrated"),
      command:flag("--probabilities", "write the probability of each class or label")
    )
    command:option("--seed", "fixes the draws of --sample; use a new one for each run (default: from the rows)")
    command:option("--copy", COPY.copy.help)
  end,
  run = function(arguments)
    local file = arguments.file == "-" and io.stdin or arguments.file
    if input.is_regular(arguments.file) and files.same(file, io.stdout) then
      console.stop("the output is the input, so predict would read its own lines", 2)
    end
    local model = structure.load_model(arguments.model, arguments)
    if arguments.sample and not (model.posterior or models.state(model).stages) then
      console.stop("--sample needs a model with a posterior, from --method pac_bayes or progressive")
    end
    local write = kinds.of(model).predict or write_lines
    if arguments.copy and write ~= write_lines and not kinds.of(model).copies then
      console.stop("--copy does not go with this model, for which predict writes the whole input back", 2)
    end
    warn_unless_covered(model, arguments.sample)
    write(model, arguments)
  end,
}

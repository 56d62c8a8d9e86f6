-- Rows that are visited in passes, a batch at a time. A data set in memory is one batch, in one process.
local check = require "pacile.support.check"
local communicator = require "pacile.support.communicator"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local report_progress = require "pacile.support.progress"

local batches = {}

---@class pacile.Batch
---@field data pacile.Data
---@field digests? pacile.Matrix of each row's content, if the batch is as it was read
---@field input_digests? pacile.Matrix likewise, but without the answers
---@field positions pacile.Matrix each row's number among all the rows

---@class pacile.Batches
---@field schema pacile.Schema
---@field count integer the rows of all the processes
---@field comm pacile.Communicator
---@field budget number the bytes of memory that work on them may take
---@field progress? pacile.ProgressFunction
---@field whole? pacile.Batch all the rows, if they are in memory
---@field claim_warnings fun(self: pacile.Batches): string[] the reader's warnings that bear on a claim
---@field refuse fun(problem: string) raises; a stream's caller gets it as nil and a message
---@field each fun(self: pacile.Batches, stage: string, visit: fun(batch: pacile.Batch)) a pass over this process's rows

---@param data pacile.Data
---@param before integer the rows before these
---@return pacile.Batch
function batches.batch(data, before)
  local of_inputs = digest.inputs(data)
  return { data = data, input_digests = of_inputs, digests = digest.answers(data, of_inputs),
    positions = core.matrix.range(before + 1, data:size()) }
end

---The digests of a batch's rows, once they are in other columns.
---@param batch pacile.Batch
---@param data pacile.Data
---@return pacile.Matrix
function batches.digests_in(batch, data)
  local is_same = rawequal(data.x, batch.data.x) and rawequal(data.y, batch.data.y)
    and not dataset.has_inputs(batch.data)
  return is_same and batch.digests or digest.rows(data)
end

---@param batch pacile.Batch
---@param rows integer[]
---@return pacile.Batch
function batches.select(batch, rows)
  return { data = batch.data:select(rows), positions = batch.positions:select_rows(rows) }
end

---@param data pacile.Data
---@param progress? pacile.ProgressFunction
---@return pacile.Batches
function batches.of(data, progress)
  return {
    schema = dataset.schema(data),
    count = data:size(),
    comm = communicator.new(),
    budget = math.huge,
    progress = progress,
    whole = batches.batch(data, 0),
    refuse = function(problem)
      check.fail("%s", problem)
    end,
    claim_warnings = function()
      return dataset.warnings_about(data, "claim")
    end,
    each = function(self, stage, visit)
      report_progress(progress, stage, 0, self.count)
      visit(self.whole)
    end,
  }
end

return batches

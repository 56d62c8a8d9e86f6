-- Shuffles a stream's sequences through buckets in the temporary file, for a learner that takes a step for each.
local batch = require "pacile.math.batch"
local buckets = require "pacile.learner.stream.buckets"
local dataset = require "pacile.data.dataset"
local report_progress = require "pacile.support.progress"

local TOKEN_BYTES = 600
local WAITING_SHARE, BUCKET_SHARE = 0.1, 0.1

---@alias pacile.TaggedSequence { [1]: pacile.Sequence, [2]: any, [3]: number } with its answer and its draw

---The leader's records, one for each bucket, in an order that depends on neither the batches nor the ranks.
---@param first pacile.TrainingRows
---@param job pacile.StreamJob
---@return pacile.SpoolRecord[]
return function(first, job)
  local mean_length = job.comm:broadcast(function()
    local tokens = 0
    for _, tags in ipairs(first.sample.y) do
      tokens = tokens + #tags
    end
    return tokens / first.sample_rows
  end)
  local row_bytes, records = TOKEN_BYTES * mean_length, {}
  local count = math.ceil(first.learnt_rows * row_bytes / (BUCKET_SHARE * job.budget))
  local bucketed = buckets.new(count, WAITING_SHARE * job.budget, function(parts)
    return job.spool:add(batch.stack(parts))
  end)
  first.each("shuffling the sequences", function(data, draws)
    local column = dataset.raw(data).sequences[1]
    bucketed:add(draws, row_bytes, function(rows)
      local part = {}
      for place, row in ipairs(rows) do
        part[place] = { column[row], data.y[row], draws[row] }
      end
      return part
    end)
  end)
  for bucket, blocks in ipairs(bucketed:finish()) do
    report_progress(job.progress, "shuffling the sequences", bucket - 1, count)
    local own = { {} }
    for index, record in ipairs(blocks) do
      own[index + 1] = job.spool:read(record)
    end
    local all = batch.stack { {}, table.unpack(job.comm:gather(batch.stack(own))) }
    table.sort(all, function(a, b)
      return a[3] < b[3]
    end)
    records[#records + 1] = all[1] and job.spool:add(all)
  end
  return records
end

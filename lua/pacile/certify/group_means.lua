-- Each group's mean, when its rows may lie anywhere and there are more groups than memory holds. Partial sums go to
-- buckets in the temporary file by the group's digest, and then each bucket is added up in one rank.
local buckets = require "pacile.learner.stream.buckets"
local core = require "pacile.core"
local digest = require "pacile.data.digest"
local report_progress = require "pacile.support.progress"

local matrix = core.matrix

local group_means = {}

-- A bucket takes this share of the memory, and several copies of it are made.
local BUCKET_BUDGET_SHARE, WAITING_BUDGET_SHARE = 0.02, 0.05

---@alias pacile.GroupSums { keys: pacile.Matrix, sums: pacile.Matrix } the first column of sums counts the rows

---@param parts pacile.GroupSums[]
---@return pacile.GroupSums
local function add_up(parts)
  local keys, sums = {}, {}
  for index, part in ipairs(parts) do
    keys[index], sums[index] = part.keys, part.sums
  end
  local all = matrix.stack(keys)
  local rows, leaders = all:shape(), digest.distinct_rows(all)
  local ones = matrix.zeros(rows, 1) + 1
  local membership = core.codec.join_sparse(ones, matrix.join { core.digest.first_copies(all), ones }, rows)
  local totals = matrix.product(membership, matrix.stack(sums), "a")
  return { keys = all:select_rows(leaders), sums = totals:select_rows(leaders):to_dense() }
end

---@param total pacile.GroupSums
---@return pacile.Matrix
local function means_of(total)
  local columns, sizes = {}, total.sums:select_columns { 1 }:transpose()
  for column = 2, select(2, total.sums:shape()) do
    columns[column - 1] = column
  end
  return core.features.rescale(total.sums:select_columns(columns):transpose(), nil, sizes):transpose()
end

---@param groups integer about how many there are
---@param width integer of the values
---@param stream pacile.Batches|{ spool?: pacile.Spool }
---@return fun(keys: pacile.Matrix, values: pacile.Matrix) add
---@return fun(visit: fun(means: pacile.Matrix)) finish each group is visited once, in one rank
function group_means.new(groups, width, stream)
  local comm, row_bytes = stream.comm, 8 * (width + 4)
  local bucket_bytes = BUCKET_BUDGET_SHARE * stream.budget
  local count = comm.size * math.max(1, math.ceil(groups * row_bytes / (bucket_bytes * comm.size)))
  local dealt = buckets.new(count, WAITING_BUDGET_SHARE * stream.budget, function(parts)
    return stream.spool:add(add_up(parts))
  end)

  local function add(keys, values)
    local own = add_up { { keys = keys, sums = matrix.join { matrix.zeros(keys:shape(), 1) + 1, values } } }
    dealt:add((own.keys / 2 ^ 53):column(1), row_bytes, function(rows)
      return { keys = own.keys:select_rows(rows), sums = own.sums:select_rows(rows) }
    end)
  end

  local function finish(visit)
    local blocks = dealt:finish()
    for start = 0, count - 1, comm.size do
      local outgoing, incoming = {}, {}
      for place = 1, comm.size do
        for _, record in ipairs(blocks[start + place]) do
          report_progress(stream.progress, "averaging the groups", start, count)
          outgoing[place] = add_up { stream.spool:read(record), outgoing[place] }
        end
      end
      local received = comm:exchange(outgoing)
      for place = 1, comm.size do
        incoming[#incoming + 1] = received[place]
      end
      if incoming[1] then
        visit(means_of(add_up(incoming)))
      end
    end
  end

  return add, finish
end

return group_means

-- What the user's steps and kernels in a model give on fixed inputs. If that changes, it is another predictor.
local kernel = require "pacile.math.kernel"
local protocol = require "pacile.loss.protocol"
local scorers = require "pacile.model.scorers"
local steps = require "pacile.features.steps"

local probes = {}

-- Another machine's mathematical functions may round differently.
local TOLERANCE = 1e-9

---@param state pacile.ModelState
---@return pacile.Matrix[]? nil if the model has none of the user's functions
function probes.of(state)
  local scorer, wrapped = scorers.of(state.head), protocol.of(state.loss).output_kernel
  local all = steps.chain(steps.probes(state.steps), scorer.probe and scorer.probe(state.head) or {},
    { wrapped and kernel.probe(wrapped.kernel, wrapped.candidates) })
  return all[1] and all
end

---@param state pacile.ModelState
---@return boolean
function probes.match(state)
  local now = state.probes and probes.of(state) or {}
  for index, recorded in ipairs(state.probes or {}) do
    local rows, columns = recorded:shape()
    local probe = now[index]
    if not probe or probe:shape() ~= rows or select(2, probe:shape()) ~= columns
      or (probe - recorded):norm() > TOLERANCE * recorded:norm() then
      return false
    end
  end
  return true
end

return probes

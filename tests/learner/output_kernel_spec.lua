local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local pacile = require "pacile"

describe("kde with an output kernel", function()
  local data, fresh = generate.labelled(40, 3, 4), generate.labelled(30, 3, 4, 2)

  for _, kernel in ipairs { pacile.kernel.rbf { gamma = 0.7 }, pacile.kernel.polynomial {}, pacile.kernel.linear {} } do
    it("gives the training answer that Eq. 46 does, by the kernel trick: " .. kernel.name, function()
      local model = pacile.learner.kde { output_kernel = kernel, lambda = 0.1 }:fit(data)
      local alphas = pacile.estimator.ridge { x = data.x, lambda = 0.1, intercept = false }:scores(fresh.x)
      local gram = kernel:matrix(data.y)
      local dots, outputs = alphas * gram, assert(pacile.decode(model:encode())):predict(fresh)
      for row = 1, 30 do
        local best, least = nil, math.huge
        for candidate = 1, 40 do
          local distance = gram:get(candidate, candidate) - 2 * dots:get(row, candidate)
          if distance < least then
            best, least = candidate, distance
          end
        end
        assert.same(data.y:row(best), outputs:row(row))
      end
    end)
  end

  it("keeps to the candidates given, and is certified under the task's loss", function()
    local candidates = { { 0, 0, 0, 0 }, { 1, 1, 1, 1 } }
    local learner = pacile.learner.kde { output_kernel = pacile.kernel.rbf {}, candidates = candidates }
    local model, certificate = pacile.certify(data, { learner = learner })
    for _, sum in ipairs(model:predict(fresh):row_sums():column(1)) do
      assert.equal(0, sum % 4)
    end
    assert.equal("hamming", certificate.loss)
    expect.close(pacile.metrics.hamming_loss(model:predict(fresh), fresh.y), model:risk(fresh))
    assert.equal(certificate.bound, assert(pacile.decode(model:encode())).certificate.bound)
  end)
end)

-- The attachment loss in an exported model: one of a parse's results, which are its tree and two confidences.
return function(loss)
  return function(parsed)
    return parsed[loss.result]
  end
end

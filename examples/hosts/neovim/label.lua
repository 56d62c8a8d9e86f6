-- nvim -S label.lua, in a folder with notes.lua. Then :[range]Label starts each line with its kind.
local model = dofile("notes.lua")

vim.api.nvim_create_user_command("Label", function(command)
  local lines = vim.api.nvim_buf_get_lines(0, command.line1 - 1, command.line2, true)
  for index, line in ipairs(lines) do
    lines[index] = model.answer(line) .. ": " .. line
  end
  vim.api.nvim_buf_set_lines(0, command.line1 - 1, command.line2, true, lines)
end, { range = true })

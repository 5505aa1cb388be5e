"""The manual's settings for Neovim work in Neovim."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from support import program

MANUAL = Path(__file__).parents[2] / "docs/editor.md"
SCRIPT = """
vim.cmd("filetype on")
vim.cmd.edit("docs/page.md")
local function wait(condition) assert(vim.wait(60000, condition, 20), "waited in vain") end
wait(function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.api.nvim_buf_set_lines(0, 0, -1, false, { "😀 使用 `lib.scael`" })
wait(function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
local marked = vim.api.nvim_get_current_line():sub(found.col + 1, found.end_col)
vim.api.nvim_win_set_cursor(0, { 1, found.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find("^Guess") end })
wait(function() return #vim.diagnostic.get(0) == 0 end)
io.stdout:write(vim.json.encode({ found.code, marked, vim.api.nvim_get_current_line() }))
"""


def test_a_fault_is_marked_and_mended(site):
    site.library("def scale(x): pass\n")
    site.settings("packages = ['lib']")
    site.write("docs/page.md", "")
    site.commit()
    (settings,) = re.findall(r"(?s)```lua\n(.*?)```", MANUAL.read_text("utf-8"))
    script = site.write("script.lua", settings + SCRIPT)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [program("nvim"), "--clean", "--headless", "-n", "-l", script],
        cwd=site.root,
        env={**os.environ, "PATH": path},
        capture_output=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == ["unknown-name", "scael", "😀 使用 `lib.scale`"]

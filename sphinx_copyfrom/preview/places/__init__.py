"""Find the spot of a built page that shows a finding.

As Sphinx reads a page, `recording` notes which stretches of which file each block came from, and
the block carries that into the HTML. Later, `placing` picks the block that holds a finding, and
`aligning` pairs the block's source with the text that it shows. So a new finding needs no rebuild.
"""

; ROM D, relocation by another instruction. B206 adds V0 or V2, and so puts a 0 in column 8 or column 4.
        ld   v0, 0
        ld   v2, 4
        jp   v0, table
table:  ld   v1, 8
        jp   draw
        ld   v1, 4
draw:   ld   v3, 0
        ld   f, v3
        drw  v1, v3, 5
end:    jp   end

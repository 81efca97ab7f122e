; ROM B, substitution. Two loads in a row fetch an 8 if the first moved I on, and a 0 if it did not.
        ld   i, digits
        ld   v0, [i]
        ld   v0, [i]
        ld   f, v0
        ld   v1, 4
        ld   v2, 0
        drw  v1, v2, 5
end:    jp   end
digits: db   0, 8

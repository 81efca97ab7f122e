; ROM C, addition or erasure. Half of a 0 is past the right edge: it is lost, or comes back on the left.
        ld   v0, 62
        ld   v1, 0
        ld   f, v1
        drw  v0, v1, 5
end:    jp   end

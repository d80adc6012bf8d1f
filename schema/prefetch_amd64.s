//go:build !purego

#include "textflag.h"

// func prefetch(data []byte)
TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVQ data_base+0(FP), SI
	MOVQ data_len+8(FP), CX
	ADDQ SI, CX
	JMP  test

loop:
	PREFETCHT1 (SI)
	ADDQ       $64, SI

test:
	CMPQ SI, CX
	JCS  loop
	RET

//go:build !purego

#include "textflag.h"
#include "go_asm.h"

#define FILL(value, x, y) MOVL $value, AX; VMOVD AX, x; VPBROADCASTD x, y

// It reads an optional minus, digits, a point and digits, from the 33 bytes
// that end with the cell. No branch depends on how many digits there are.
//
// func scanDecimalsAVX2(dst []decimal, text []byte, spans []Span, masks *[64]byte)
TEXT ·scanDecimalsAVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ text_base+24(FP), SI
	MOVQ spans_base+48(FP), R8
	MOVQ dst_len+8(FP), R9
	LEAQ (R8)(R9*8), R9
	MOVQ masks+72(FP), R10
	FILL(0x30303030, X10, Y10) // '0'
	FILL(0x76767676, X11, Y11) // takes all but 0..9 to 128 or more
	FILL(0x010a010a, X12, Y12) // 10 and 1
	FILL(0x00010064, X13, Y13) // 100 and 1
	FILL(0x00012710, X14, Y14) // 10000 and 1
	JMP  test

loop:
	MOVL $-1, decimal_places(DI)
	MOVL Span_Start(R8), AX
	MOVL Span_End(R8), BX
	CMPQ BX, $33
	JLT  next
	CMPQ BX, text_len+32(FP)
	JGT  next
	CMPQ AX, BX
	JGE  next

	// CX = the length without a minus, from 2 to 32
	XORL  DX, DX
	CMPB  (SI)(AX*1), $0x2d
	SETEQ DX
	MOVL  DX, decimal_sign(DI)
	MOVQ  BX, CX
	SUBQ  AX, CX
	SUBQ  DX, CX
	LEAQ  -2(CX), AX
	CMPQ  AX, $30
	JHI   next

	// All must be digits but one point, at DX.
	VPXOR     -32(SI)(BX*1), Y10, Y0
	VPAND     (R10)(CX*1), Y0, Y0
	VPADDUSB  Y11, Y0, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, DX
	JCS       next
	BLSRL     AX, AX
	JNE       next
	LEAQ      -32(BX)(DX*1), AX
	CMPB      (SI)(AX*1), $0x2e
	JNE       next
	XORL      $31, DX // the places

	// The digits before the point move up over it.
	VPXOR     -33(SI)(BX*1), Y10, Y1
	VPAND     -1(R10)(CX*1), Y1, Y1
	VMOVDQU   (R10)(DX*1), Y2
	VPBLENDVB Y2, Y0, Y1, Y0

	// Join them into four numbers of eight digits, of which only the last 19 may be other than zero.
	VPMADDUBSW   Y12, Y0, Y0
	VPMADDWD     Y13, Y0, Y0
	VPACKUSDW    Y0, Y0, Y0
	VPMADDWD     Y14, Y0, Y0
	VMOVQ        X0, AX
	RORQ         $32, AX
	CMPQ         AX, $999
	JHI          next
	VEXTRACTI128 $1, Y0, X0
	VMOVD        X0, BX
	VPEXTRD      $1, X0, CX
	IMULQ        $100000000, AX
	ADDQ         BX, AX
	IMULQ        $100000000, AX
	ADDQ         CX, AX
	MOVQ         AX, decimal_digits(DI)
	MOVL         DX, decimal_places(DI)

next:
	ADDQ $Span__size, R8
	ADDQ $decimal__size, DI

test:
	CMPQ R8, R9
	JCS  loop
	VZEROUPPER
	RET

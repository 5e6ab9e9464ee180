#include "dispatch.h"

#ifdef W2V_X86
#ifdef _MSC_VER
#include <intrin.h>

static void cpuid(unsigned leaf, unsigned registers[4]) { __cpuidex((int *)registers, (int)leaf, 0); }
static uint64_t saved_state(void) { return _xgetbv(0); }
#else
#include <cpuid.h>

static void cpuid(unsigned leaf, unsigned registers[4])
{
    __cpuid_count(leaf, 0, registers[0], registers[1], registers[2], registers[3]);
}

static uint64_t saved_state(void)
{
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}
#endif

static bool has_all(uint64_t bits, uint64_t wanted) { return (bits & wanted) == wanted; }

/* The processor must have the instructions, and the operating system must save their registers. */
static int x86_instruction_sets(w2v_instruction_set *sets)
{
    enum { EAX, EBX, ECX };
    enum { FMA = 1 << 12, OSXSAVE = 1 << 27, AVX = 1 << 28, AVX2 = 1 << 5, AVX512F = 1 << 16 };
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xE6 };
    unsigned limits[4], basic[4], extended[4];
    cpuid(0, limits);
    if (limits[EAX] < 7)
        return 0;
    cpuid(1, basic);
    cpuid(7, extended);
    if (!has_all(basic[ECX], FMA | OSXSAVE | AVX) || !has_all(extended[EBX], AVX2) ||
        !has_all(saved_state(), YMM_STATE))
        return 0;
    int count = 0;
    if (has_all(extended[EBX], AVX512F) && has_all(saved_state(), ZMM_STATE))
        sets[count++] =
            (w2v_instruction_set){"avx512", w2v_kernel_avx512, w2v_merge_avx512, w2v_scan_avx512, w2v_teach_avx512};
    sets[count++] = (w2v_instruction_set){"avx2", w2v_kernel_avx2, w2v_merge_avx2, w2v_scan_avx2, w2v_teach_avx2};
    return count;
}
#endif

int w2v_instruction_sets(w2v_instruction_set sets[W2V_MOST_INSTRUCTION_SETS])
{
    int count = 0;
#ifdef W2V_X86
    count = x86_instruction_sets(sets);
#elif defined(W2V_ARM)
    /* Every 64-bit Arm processor has NEON. */
    sets[count++] = (w2v_instruction_set){"neon", w2v_kernel_neon, w2v_merge_neon, w2v_scan_neon, w2v_teach_neon};
#endif
    sets[count++] = (w2v_instruction_set){"portable", w2v_kernel_portable, w2v_merge_portable, w2v_scan_portable,
                                          w2v_teach_portable};
    return count;
}

#define _DEFAULT_SOURCE /* for madvise */
#include "memory.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

void w2v_ask_for_huge_pages(void *array, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t page = (size_t)1 << 21, skipped = (0 - (uintptr_t)array) % page;
    if (bytes >= skipped + page)
        madvise((char *)array + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
#else
    (void)array, (void)bytes;
#endif
}

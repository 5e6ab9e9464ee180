# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""The C core as a Python module. `_core.pyi` documents its names.

The files in `_binding/` check the shapes of arrays, release the GIL and turn status codes into exceptions.
"""

from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_GetItem, PyList_GetSlice
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_Decode, PyUnicode_DecodeUTF8
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcmp, memcpy

import operator

import numpy as np


cdef int require(bint condition, str expectation) except -1:
    if not condition:
        raise ValueError(f"expected {expectation}")


cdef int allocated(bint succeeded) except -1:
    if not succeeded:
        raise MemoryError()


cdef extern from "base/memory.h" nogil:
    void w2v_return_free_memory()


def return_free_memory():
    w2v_return_free_memory()


include "_binding/words.pxi"
include "_binding/tables.pxi"
include "_binding/ranking.pxi"
include "_binding/training.pxi"
include "_binding/documents.pxi"
include "_binding/merging.pxi"
include "_binding/vector_file.pxi"
include "_binding/pickles.pxi"
include "_binding/pairs.pxi"
include "_binding/parts.pxi"
include "_binding/stretch.pxi"
include "_binding/walks.pxi"

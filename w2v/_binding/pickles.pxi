# A reader of pickles that can only make data. w2v/compat/inert_pickle.py says what it is for.
#
# A pickle is a program for a small stack machine, whose instructions Python's `pickletools` documents. This machine
# has no way to import or to call. It trusts no length in the file, and it makes lists in place of tuples, because
# hashing a deeply nested tuple would overflow the stack.

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.object cimport PyObject

import struct

cdef extern from "Python.h":
    int PyList_SetSlice(object, Py_ssize_t, Py_ssize_t, PyObject *) except -1

cdef enum:
    LONGEST_COPIED = 4096  # a longer string of bytes is given as a view of the pickle


cdef class Record:
    # A record never holds another directly. Python frees deeply nested lists safely, but not a long chain of these.
    cdef readonly str module, name
    cdef readonly list args
    cdef readonly object state


cdef Record record(str module, str name, list args):
    cdef Record made = Record.__new__(Record)
    made.module, made.name, made.args = module, name, args
    return made


cdef Record called(Record function, list args):
    require(function is not None, "a class or a function")
    return record(function.module, function.name, args)


cdef int append_count(WordTable table, word, int64_t count) except -1:
    cdef bytes spelled = str.encode(word, "utf-8", "surrogatepass")
    return allocated(w2v_words_append(&table.table, spelled, len(spelled), count))


cdef class InertUnpickler:
    cdef object view, unwanted, counted
    cdef const uint8_t[::1] data
    cdef Py_ssize_t at
    cdef list stack, outer_stacks, memo, tables
    cdef dict scattered_memo  # the entries whose numbers leave a gap, which would make `memo` huge

    def __cinit__(self, data not None, frozenset unwanted not None, dict counted not None):
        self.data, self.view, self.unwanted, self.counted = data, memoryview(data), unwanted, counted
        self.stack, self.outer_stacks, self.memo, self.scattered_memo, self.tables = [], [], [], {}, []

    cdef inline const char *take(self, uint64_t count) except NULL:
        if count > <uint64_t>(self.data.shape[0] - self.at):
            raise ValueError("the pickle ends too early")
        self.at += count
        return <const char *>&self.data[self.at - count]

    cdef inline int instruction(self) except -1:
        """The code of the next instruction. Those that only start a frame are passed over."""
        cdef uint8_t code = self.take(1)[0]
        while code == 0x95:
            code = self.take(9)[8]
        return code

    cdef inline uint64_t number(self, int size) except? 0xFFFFFFFFFFFFFFFF:
        cdef const uint8_t *digits = <const uint8_t *>self.take(size)
        cdef uint64_t value = 0
        cdef int i
        for i in range(size):
            value |= <uint64_t>digits[i] << 8 * i
        return value

    cdef str text(self, int size, bint unicode):
        """The text whose length takes `size` bytes. As gensim does, this reads Python 2's str as Latin-1."""
        cdef uint64_t length = self.number(size)
        cdef const char *start = self.take(length)
        if unicode:
            return PyUnicode_DecodeUTF8(start, length, "surrogatepass")
        return PyUnicode_Decode(start, length, "latin-1", NULL)

    cdef object raw(self, uint64_t length):
        cdef const char *start = self.take(length)
        if length > LONGEST_COPIED:
            return self.view[self.at - <Py_ssize_t>length:self.at]
        return PyBytes_FromStringAndSize(start, length)

    cdef str line(self):
        cdef Py_ssize_t start = self.at
        while self.take(1)[0] != c'\n':
            pass
        return str(self.view[start:self.at - 1], "utf-8")

    cdef object top(self):
        return <object>PyList_GetItem(self.stack, len(self.stack) - 1)

    cdef list last(self, Py_ssize_t count):
        cdef Py_ssize_t first = len(self.stack) - count
        if first < 0:
            raise ValueError("the pickle takes from an empty stack")
        cdef list items = PyList_GetSlice(self.stack, first, first + count)
        PyList_SetSlice(self.stack, first, first + count, NULL)
        return items

    cdef list since_mark(self):
        items, self.stack = self.stack, self.outer_stacks.pop()
        return items

    cdef int remember(self, uint8_t code, value) except -1:
        """Carry out MEMOIZE or BINPUT."""
        cdef uint64_t number = len(self.memo) if code == 0x94 else self.number(1 if code == c'q' else 4)
        if number == <uint64_t>len(self.memo):
            self.memo.append(value)
        elif number < <uint64_t>len(self.memo):
            self.memo[number] = value
        else:
            self.scattered_memo[number] = value

    cdef object recall(self, uint8_t code):
        """Carry out BINGET. A pickler remembers no int, so one in the memo is the place of a word (see read_counts)."""
        cdef uint64_t number = self.number(1 if code == c'h' else 4)
        value = self.memo[number] if number < <uint64_t>len(self.memo) else self.scattered_memo[number]
        if type(value) is not int:
            return value
        require(0 <= value < self.data.shape[0], "a remembered object")
        resume, self.at = self.at, value
        value = self.text(1 if self.instruction() == 0x8c else 4, True)
        self.at = resume
        return value

    cdef int read_counts(self, WordTable table) except -1:
        """Read words and their counts into `table`, up to the end of the batch. It saves time to make no str."""
        cdef uint8_t code
        cdef const char *word
        cdef uint64_t length
        while (code := self.instruction()) != c'u':  # SETITEMS
            place = self.at - 1
            if code == c'h' or code == c'j':
                append_count(table, self.recall(code), self.scalar(self.instruction()))
                continue
            require(code == 0x8c or code == c'X', "a word")
            length = self.number(1 if code == 0x8c else 4)
            word = self.take(length)
            code = self.instruction()
            if code == 0x94 or code == c'q' or code == c'r':
                self.remember(code, place)
                code = self.instruction()
            allocated(w2v_words_append(&table.table, word, length, self.scalar(code)))

    cdef int extend(self, list items) except -1:
        """Add to the list or the set on top of the stack. What is added to any other object is dropped."""
        target = self.top()
        if type(target) is list:
            (<list>target).extend(items)
        elif type(target) is Record and target.name == "set":
            list.extend(target.args[0], items)

    cdef bint holds_counts(self) except -1:
        """Whether the dict that starts here is one of `counted`. An object lies under the dict of its attributes."""
        if not (self.stack and self.outer_stacks and type(self.top()) is str and self.top() in self.counted):
            return False
        outer = self.outer_stacks[len(self.outer_stacks) - 1]
        owner = outer[len(outer) - 2] if len(outer) > 1 else None
        return type(owner) is Record and owner.name == self.counted[self.top()]

    cdef bint is_unwanted(self) except -1:
        """Whether a dict is on top of the stack, and is the value of an attribute that is one of `unwanted`."""
        name = self.stack[len(self.stack) - 2] if len(self.stack) > 1 else None
        return type(name) is str and name in self.unwanted and type(self.top()) is dict

    cdef int skip_numbered_keys(self) except -1:
        """Pass over those next entries of a dict that give a key which was seen before, and then a small int."""
        cdef Py_ssize_t start = self.at
        cdef uint8_t code = self.instruction()
        while code == c'h' or code == c'j':
            self.take(1 if code == c'h' else 4)
            code = self.instruction()
            if code != c'K' and code != c'M' and code != c'J':
                break
            self.take(1 if code == c'K' else 2 if code == c'M' else 4)
            start = self.at
            code = self.instruction()
        self.at = start

    cdef WordTable new_table(self):
        cdef WordTable table = WordTable()
        self.tables.append(table)
        return table

    cdef int set_items(self, list items) except -1:
        """Add to the dict on top of the stack. An entry whose key was a tuple is dropped."""
        target = self.top()
        cdef Py_ssize_t i
        if type(target) is WordTable:
            for i in range(0, len(items) - 1, 2):
                append_count(target, items[i], items[i + 1])
        elif type(target) is dict and not self.is_unwanted():
            for i in range(0, len(items) - 1, 2):
                if type(items[i]) is not list:
                    (<dict>target)[items[i]] = items[i + 1]

    cdef object scalar(self, uint8_t code):
        """Read the plain value that an instruction pushes, or raise a ValueError if `code` is not one."""
        if code == c'K' or code == c'M':
            value = self.number(1 if code == c'K' else 2)
        elif code == c'J':
            value = <int32_t>self.number(4)
        elif code == 0x8c or code == c'X' or code == 0x8d:
            value = self.text(1 if code == 0x8c else 4 if code == c'X' else 8, True)
        elif code == c'U' or code == c'T':
            value = self.text(1 if code == c'U' else 4, False)
        elif code == c'C' or code == c'B' or code == 0x8e or code == 0x96:
            value = self.raw(self.number(1 if code == c'C' else 4 if code == c'B' else 8))
        elif code == c'N' or code == 0x88 or code == 0x89:
            value = None if code == c'N' else code == 0x88
        elif code == c'G':
            value, = struct.unpack(">d", self.raw(8))
        elif code == 0x8a or code == 0x8b:
            value = int.from_bytes(self.raw(self.number(1 if code == 0x8a else 4)), "little", signed=True)
        elif code == c'I':  # Python 2 writes a large int as text
            value = int(self.line())
        else:
            raise ValueError(f"the pickle has the instruction {code:#x}, which no saved model uses")
        return value

    def load(self):
        cdef uint8_t code
        cdef list items
        while True:
            code = self.instruction()
            if code == 0x94 or code == c'q' or code == c'r':  # MEMOIZE, BINPUT
                self.remember(code, self.top())
            elif code == c'h' or code == c'j':  # BINGET
                self.stack.append(self.recall(code))
            elif code == c'(' and self.stack and type(self.top()) is WordTable:
                self.read_counts(self.top())
                PyErr_CheckSignals()
            elif code == c'(':  # MARK
                if self.is_unwanted():
                    self.skip_numbered_keys()
                self.outer_stacks.append(self.stack)
                self.stack = []
                PyErr_CheckSignals()
            elif code == c']' or code == c')':  # EMPTY_LIST, EMPTY_TUPLE
                self.stack.append([])
            elif code == c'}':  # EMPTY_DICT
                self.stack.append(self.new_table() if self.holds_counts() else {})
            elif 0x85 <= code <= 0x87 or code == c't':  # TUPLE1 to TUPLE3, TUPLE
                items = self.since_mark() if code == c't' else self.last(code - 0x84)
                self.stack.append(items)
            elif code == 0x8f or code == 0x91:  # EMPTY_SET, FROZENSET
                items = [] if code == 0x8f else self.since_mark()
                self.stack.append(record("builtins", "set", [items]))
            elif code == c'a' or code == c'e' or code == 0x90:  # APPEND, APPENDS, ADDITEMS
                self.extend(self.last(1) if code == c'a' else self.since_mark())
            elif code == c's' or code == c'u':  # SETITEM, SETITEMS
                self.set_items(self.last(2) if code == c's' else self.since_mark())
            elif code == c'c' or code == 0x93:  # GLOBAL, STACK_GLOBAL
                module, name = [self.line(), self.line()] if code == c'c' else self.last(2)
                require(type(module) is str and type(name) is str, "the name of a class or function")
                self.stack.append(record(module, name, None))
            elif code == c'R' or code == 0x81 or code == 0x92:  # REDUCE, NEWOBJ, NEWOBJ_EX
                items = self.last(3 if code == 0x92 else 2)
                self.stack.append(called(items[0], items[1]))
            elif code == c'o':  # OBJ, an instance of one of Python 2's old-style classes
                items = self.since_mark()
                self.stack.append(called(items.pop(0), items))
            elif code == c'b':  # BUILD
                state, target = self.stack.pop(), self.top()
                require(type(target) is Record, "an object to take the state")
                (<Record>target).state = [state] if type(state) is Record else state
            elif code == c'0' or code == c'1':  # POP, POP_MARK
                self.stack.pop() if code == c'0' and self.stack else self.since_mark()
            elif code == 0x80:  # PROTO
                self.take(1)
            elif code == c'.':  # STOP
                for table in self.tables:
                    allocated(w2v_words_expect(&(<WordTable>table).table, 0))
                return self.top()
            else:
                self.stack.append(self.scalar(code))

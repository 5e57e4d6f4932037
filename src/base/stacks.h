/* Any number of stacks in one array, so that none costs an allocation or has room to spare. */
#ifndef SPF_BASE_STACKS_H
#define SPF_BASE_STACKS_H

#include "base/buffer.h"

/* Starts as {.store}. Entries have one type, whose first member is `uint32_t below`; 0 is none. */
typedef struct spf_stacks {
    char *items;
    size_t capacity;
    spf_store *store;
    uint32_t last;
    uint32_t unused; /* the top of a stack of the entries that were popped */
} spf_stacks;

/* Starts as all zero. */
typedef struct spf_stack {
    uint32_t top;
    uint32_t count;
} spf_stack;

/* The pointer is good until the next push. */
static inline void *spf_stack_entry(const spf_stacks *stacks, uint32_t index, size_t size)
{
    return stacks->items + index * size;
}

/* The new top, of which only `below` is set. NULL when memory runs out. */
static inline void *spf_stack_push(spf_stacks *stacks, spf_stack *stack, size_t size)
{
    uint32_t index = stacks->unused;
    size_t wanted = (size_t)stacks->last + 2;
    if (index)
        stacks->unused = *(uint32_t *)spf_stack_entry(stacks, index, size);
    else if (wanted <= UINT32_MAX &&
             (wanted <= stacks->capacity ||
              spf_array_grow(stacks->store, &stacks->items, &stacks->capacity, wanted, size)))
        index = ++stacks->last;
    else
        return NULL;
    uint32_t *below = spf_stack_entry(stacks, index, size);
    *below = stack->top;
    stack->top = index;
    stack->count++;
    return below;
}

/* Takes out the entry that `link` names, which is the stack's `top` or the `below` of an entry. */
static inline void spf_stack_remove(spf_stacks *stacks, spf_stack *stack, uint32_t *link,
                                    size_t size)
{
    uint32_t index = *link;
    uint32_t *below = spf_stack_entry(stacks, index, size);
    *link = *below;
    *below = stacks->unused;
    stacks->unused = index;
    stack->count--;
}

#define SPF_STACK_ENTRY(type, stacks, index) ((type *)spf_stack_entry(stacks, index, sizeof(type)))
#define SPF_STACK_PUSH(type, stacks, stack) ((type *)spf_stack_push(stacks, stack, sizeof(type)))
#define SPF_STACK_POP(type, stacks, stack) \
    spf_stack_remove(stacks, stack, &(stack)->top, sizeof(type))

#endif

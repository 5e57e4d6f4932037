#include "base/sized.h"

#include "base/text.h"

spf_status spf_adopt(void *own, size_t own_size, const void *given, size_t first_size,
                     spf_error *error)
{
    memset(own, 0, own_size);
    if (given) {
        size_t size = *(const size_t *)given ? *(const size_t *)given : first_size;
        for (size_t i = own_size; i < size; i++)
            if (((const char *)given)[i])
                return SPF_FAIL(error, SPF_ERR_USAGE,
                                "a field is set that needs a later spanfold than " SPF_VERSION);
        memcpy(own, given, SPF_MIN(size, own_size));
    }
    *(size_t *)own = own_size;
    return SPF_OK;
}

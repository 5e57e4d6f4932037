# Writes a C header of the numbers in .proto files, for code that reads or writes the wire directly.
#   cmake -D "INPUTS=a.proto;b.proto" -D OUTPUT=numbers.h -P ProtoNumbers.cmake
#
# Field `track_uuid` of message TrackEvent becomes PB_TRACK_EVENT_TRACK_UUID, and enum value
# TYPE_INSTANT becomes PB_TYPE_INSTANT. Each message and enum also gets a list to build tables from:
#   PB_TRACK_EVENT_FIELDS(X)       X(name, number, TYPE, is_repeated) for each field
#   PB_TRACK_EVENT_MESSAGES(X)     X(name, number, MESSAGE) for each field that is a message
#   PB_TRACK_EVENT_TYPE_VALUES(X)  X(name, number) for each value
cmake_minimum_required(VERSION 3.18)

function(shout camel result)
    string(REGEX REPLACE "([a-z0-9])([A-Z])" "\\1_\\2" words "${camel}")
    string(TOUPPER "${words}" words)
    set(${result} "${words}" PARENT_SCOPE)
endfunction()

set(source "")
foreach(input IN LISTS INPUTS)
    file(READ "${input}" text)
    string(APPEND source "${text}")
endforeach()
string(REGEX REPLACE "uint64( [^\n]*)// kernel symbol" "symbol\\1" source "${source}")
string(REGEX REPLACE "//[^\n]*|\\[packed = true\\]|;" "" source "${source}")
string(REGEX MATCHALL "(message|enum) [^}]*}" blocks "${source}")

set(header "/* Generated from proto/. */\n#ifndef SPF_PROTO_NUMBERS_H\n#define SPF_PROTO_NUMBERS_H\n")
foreach(block IN LISTS blocks)
    string(REGEX MATCH "^([a-z]+) ([A-Za-z0-9]+)" ignored "${block}")
    set(kind "${CMAKE_MATCH_1}")
    shout("${CMAKE_MATCH_2}" owner)
    string(REGEX MATCHALL "[^\n]+ = [0-9]+" lines "${block}")
    set(constants "")
    set(rows "")
    set(messages "")
    foreach(line IN LISTS lines)
        string(REGEX MATCHALL "[A-Za-z0-9_]+" words "${line}")
        list(POP_BACK words number name type label)
        string(TOUPPER "${name}" constant)
        if(kind STREQUAL "enum")
            string(APPEND constants "#define PB_${constant} ${number}\n")
            string(APPEND rows " \\\n    X(${name}, ${number})")
            continue()
        endif()
        shout("${type}" type_name)
        if(source MATCHES "message ${type} ")
            string(APPEND messages " \\\n    X(${name}, ${number}, ${type_name})")
            set(type_name MESSAGE)
        elseif(type MATCHES "^[A-Z]")
            set(type_name ENUM)
        endif()
        string(COMPARE EQUAL "${label}" repeated is_repeated)
        string(APPEND constants "#define PB_${owner}_${constant} ${number}\n")
        string(APPEND rows " \\\n    X(${name}, ${number}, ${type_name}, ${is_repeated})")
    endforeach()
    if(kind STREQUAL "enum")
        string(APPEND header "\n${constants}#define PB_${owner}_VALUES(X)${rows}\n")
    else()
        string(APPEND header "\n${constants}#define PB_${owner}_FIELDS(X)${rows}\n"
                             "#define PB_${owner}_MESSAGES(X)${messages}\n")
    endif()
endforeach()
file(WRITE "${OUTPUT}" "${header}\n#endif\n")

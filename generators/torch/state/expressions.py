"""The grammar of Python expressions, by the type of their value.

It covers what Dynamo evaluates by hand: builtins, methods, and parts of the standard library.
Nothing here shows the order of a set, an address or a hash, since Python leaves those open.
"""

from __future__ import annotations

from .grammar import Grammar, alternatives

_TABLES = {
    "small": "0 ; 1 ; 2 ; 2 ; 3",
    "index": "0 ; 1 ; -1 ; 2 ; -2 ; 5 ; -7 ; True",
    "bound": "None ; None ; 0 ; 1 ; -1 ; 2 ; -2 ; 9 ; -9",
    "stride": "None ; 1 ; 2 ; -1 ; -2 ; 3",
    "flag": "True ; False",
    "key": "'a' ; 'b' ; 'z' ; 1 ; 1.0 ; True ; 2 ; 0 ; None ; (1, 2)",
    "any": """
        $int ; $int ; $float ; $bool ; $str ; $list ; $tuple ; $dict ; $set ; $range ; None
    """,
    "number": "$int ; $int ; $float ; $bool",
    "sequence": "$list ; $list ; $tuple ; $range ; $deque",
    "items": "$list ; $list ; $tuple ; $range ; $iterator ; $iterator ; $dict.values() ; $deque",
    "function": """
        abs ; operator.neg ; bool ; float ; lambda v: v % 2 ; lambda v: -v ; lambda v: v // 3
        lambda v: v * $int ; lambda v, w=$int: v - w ; functools.partial($binary, $int)
        functools.partial(functools.partial(max, $int), key=abs) ; lambda *v, **w: v[0] + len(w)
        operator.methodcaller('__mul__', $int) ; operator.attrgetter('real') ; $int.__sub__
    """,
    "test": "bool ; lambda v: v % 2 ; lambda v: v > 2 ; lambda v: v != $int ; $list.__contains__",
    "binary": """
        operator.add ; operator.sub ; operator.mul ; max ; min ; lambda v, w: 2 * v - w
        operator.xor ; operator.floordiv ; operator.mod ; operator.lt ; operator.isub
    """,
    "int": """
        0 ; 1 ; 2 ; 3 ; 4 ; 7 ; -1 ; -3 ; -8 ; 12
        $int + $number // 1 ; $int - $int ; $int * $int ; $int // $int ; $int % $int ; $int ** 2
        $int << $small ; $int >> $small ; $int & $int ; $int | $bool ; $int ^ $int ; ~$int ; +$bool
        -$bool ; $bool + $bool ; abs($int) ; int($float) ; int($bool) ; round($float)
        round($int, -1) ; pow($int, $small, 5) ; divmod($int, $int)[$flag] ; $int.bit_length()
        int('11', $small + 2) ; int(str($int)) ; math.floor($number) ; math.ceil($number)
        math.trunc($float) ; math.gcd($int, $int) ; math.prod($items) ; math.isqrt(abs($int))
        len($sequence) ; len($str) ; len($dict) ; len($set) ; sum($items) ; sum($items, $number)
        sum($items, start=$int) ; max($items) ; min($items, default=$int) ; min($number, $number)
        max($items, key=$function) ; min($items, key=$function) ; max($int, $int, key=$function)
        max($number, $number, $number) ; $sequence[$index] ; $sequence.count($number)
        $sequence.index($int) ; $list.index($int, $index) ; $tuple.index($int, $index, $index)
        $list.pop() ; $list.pop($index) ; $deque.popleft() ; next($iterator) ; next($iterator, $int)
        $dict[$key] ; $dict.get($key, $int) ; $dict.pop($key, $int) ; $dict.setdefault($key, $int)
        $dict.popitem()[1] ; $str.find($str) ; $str.count('a') ; ord($str[0]) ; $range.step
        $range.stop ; functools.reduce($binary, $items) ; functools.reduce($binary, $items, $int)
        $function($int) ; $binary($int, $int) ; $binary(*$tuple[:2]) ; operator.index($int)
        operator.countOf($items, $int) ; operator.indexOf($items, $int) ; $int or $int
        operator.length_hint($sequence) ; $int and $int ; $int if $any else $int
        operator.itemgetter($index)($sequence) ; heapq.heappushpop(sorted($items), $int)
        getattr($any, 'real', $int) ; collections.Counter($items)[$int] ; torch.Size($list).numel()
        (lambda v, /, w=2, *u, k=3, **more: v - w + len(u) * k + len(more))(*$items, k=$int, v=1)
    """,
    "float": """
        0.5 ; 1.5 ; 2.5 ; -0.5 ; -2.5 ; 1.0 ; 0.0 ; 3.25
        $int / $int ; $float + $number ; $float * $number ; $float // $number ; $number % $float
        $int ** -1 ; $float ** 2 ; float($int) ; float(str($float)) ; round($float, $index)
        abs($float) ; -$float ; math.copysign(1, $number) ; math.fmod($number, $number)
        math.sqrt(abs($number)) ; math.radians($number) ; math.fsum($items) ; math.pow($int, 2)
        math.log2(abs($int)) ; math.hypot($number, $number) ; divmod($float, $number)[$flag]
        max($float, $int) ; sum([$float, $int, $bool]) ; (complex($number, $number) * 1j).real
    """,
    "bool": """
        True ; False ; not $any ; bool($any) ; $any == $any ; $any != $any ; $any is None
        $number < $number <= $number ; $number == $number ; $list < $list ; $tuple >= $tuple
        $sequence == $sequence ; $str < $str ; $dict == $dict ; $dict != $dict ; $set <= $set
        $set > $set ; $set == $set ; $range == $range ; $deque <= $deque ; $number in $items
        $key in $dict ; $key not in $set ; $str in $str ; ($key, $int) in $dict.items()
        $dict.keys() == $set ; $dict.keys() <= $dict.keys() ; $dict.items() == $dict.items()
        $set.isdisjoint($items) ; $set.issubset($items) ; $set.issuperset($items) ; $bool & $bool
        $bool ^ $bool ; all($items) ; any($items) ; any(v > $int for v in $items) ; callable($any)
        isinstance($any, $type) ; isinstance($any, ($type, $type)) ; issubclass($type, $type)
        type($any) is $type ; hasattr($any, $attribute) ; hasattr($iterator, $attribute)
        $float.is_integer() ; math.isclose($number, $number, abs_tol=1) ; $str.isdigit()
        $str.startswith(($str, 'a')) ; operator.contains($sequence, $int) ; operator.truth($any)
        isinstance($items, typing.Sequence) ; isinstance($any, typing.Hashable)
        isinstance($items, typing.Iterator) ; isinstance($any, typing.Mapping)
    """,
    "type": """
        int ; float ; bool ; str ; list ; tuple ; dict ; set ; frozenset ; range ; object
        torch.Size ; collections.OrderedDict ; type($any)
    """,
    "attribute": "'__len__' ; '__iter__' ; '__next__' ; 'append' ; 'keys' ; 'real' ; '__index__'",
    "str": """
        'a' ; 'ab' ; 'b a,c' ; '' ; ' Ab ' ; '12' ; str($printable) ; repr($printable)
        f"{$printable}" ; f"{$printable!r:>6}" ; f"{$int:03d}|{$float:.1f}" ; f"{$number:{$small}}"
        '%s-%r' % ($printable, $str) ; '%d %5.2f' % ($number, $number) ; '%(a)s' % $dict
        '{1}{0}{k}'.format($int, $str, k=$printable) ; '{0[0]}{{}}'.format($list)
        '{a}'.format_map($dict) ; format($number, '+') ; format($printable) ; $str + $str
        $str * $index ; $str[$bound:$bound:$stride] ; $str.join(map(str, $items)) ; $str.upper()
        $str.strip() ; $str.replace('a', $str, $index) ; $str.split(maxsplit=1)[-1] ; hex($int)
        $str.partition(',')[0] ; $str.zfill(4) ; chr(97 + $int % 26) ; bin($int) ; max($str)
        type($any).__name__ ; ''.join(reversed($str)) ; ''.join(sorted($str, key=str.lower))
    """,
    "printable": "$int ; $float ; $bool ; $str ; $list ; $tuple ; $dict ; $range ; $deque ; None",
    "list": """
        [3, 1, 2] ; [1, 1, 0, 4] ; [] ; [5] ; [2, -2, 1, -1, 3] ; [1, True, 1.0, 0]
        [$int, $int, $number] ; [*$items, $int] ; list($items) ; list($iterator) ; $list + $list
        $list * $index ; $small * $list ; $list[$bound:$bound:$stride] ; $list.copy()
        sorted($items) ; sorted($items, key=$function, reverse=$flag) ; sorted($set, key=repr)
        sorted($items, reverse=$flag) ; [v * $int for v in $items if $test(v)] ; copy.copy($list)
        [v - w for v in $items for w in range(v % 3)] ; copy.deepcopy([$list, $int])[0]
        [g() for g in [lambda: v for v in $items]] ; [g() for g in [lambda v=v: v for v in $items]]
        heapq.nsmallest($small, $items) ; heapq.nlargest($small, $items, key=$function)
        operator.iadd($list, $tuple) ; operator.concat($list, $list) ; operator.imul($list, $small)
        sum([$list, $list], []) ; list($dict.values()) ; list($str.encode())
        torch.utils._pytree.tree_leaves([$dict, ($int, $list)]) ; $list or $list
    """,
    "tuple": """
        (1, 2) ; (4, 0, 4) ; () ; (2, 3, 1, 5) ; ($int, $number) ; (*$items, $int) ; tuple($items)
        $tuple + $tuple ; $tuple * $index ; $tuple[$bound:$bound:$stride] ; divmod($int, $int)
        torch.Size($list) ; torch.Size($list) + $tuple ; $tuple + torch.Size($list)
        operator.itemgetter($index, $index)($sequence) ; next($pairs) ; max($pairs)
        slice($bound, $bound, $stride).indices($small) ; $float.as_integer_ratio()
        collections.namedtuple('Pair', 'a b', defaults=[7])($int)._replace(a=$int)
    """,
    "range": """
        range(4) ; range(1, 8, 3) ; range(5, 0, -2) ; range(0) ; range($int % 6)
        range($index, $int % 9) ; range($index, $index, $stride or 1)
        $range[$bound:$bound:$stride]
    """,
    "deque": """
        collections.deque([1, 2, 3]) ; collections.deque([4, 2], maxlen=3) ; $deque.copy()
        collections.deque($items, maxlen=$small) ; collections.deque($items) ; $deque + $deque
        $deque * $small
    """,
    "dict": """
        {'a': 1, 'b': 2} ; {'b': 2, 'a': 1} ; {1: 5, 2: 0, 'a': 3} ; {}
        {$key: $int, $key: $int, $key: $int} ; {**$dict, $key: $int, **$dict} ; $dict | $dict
        dict($pairs) ; dict($dict, a=$int) ; dict.fromkeys($items, $int) ; $dict.copy()
        {v % 3: v for v in $items} ; {w: v for v, w in $pairs} ; dict(reversed($dict.items()))
        collections.OrderedDict($dict) ; collections.defaultdict(int, $dict) ; copy.deepcopy($dict)
        collections.Counter($items) ; collections.Counter($items) - collections.Counter($items)
        operator.ior($dict, $dict) ; dict(collections.ChainMap($dict, $dict)) ; copy.copy($dict)
        dict(types.MappingProxyType($dict)) ; (lambda a=0, **more: more)(**$dict, k=$int)
        torch.utils._pytree.tree_map($function, $dict) ; vars(types.SimpleNamespace(b=$int, a=$int))
        dict(sorted($dict.items(), key=operator.itemgetter(1), reverse=$flag))
    """,
    "set": """
        {1, 2, 3} ; {2, 7} ; set() ; frozenset({0, 2}) ; {$int, $int} ; set(map(int, $items))
        $set | $set ; $set & $set ; $set - $set ; $set ^ $set ; $set.union($range, $range)
        $set.intersection($range) ; $set.difference($items, $items) ; frozenset($set) ; $set.copy()
        $set.symmetric_difference(map(int, $items)) ; {int(v) % 3 for v in $items}
        $dict.keys() - $set ; operator.ixor($set, $set) ; operator.isub($set, $set)
    """,
    "iterator": """
        iter([4, 1, 3, 2]) ; iter(range(5)) ; iter($items) ; iter($sequence) ; reversed($sequence)
        map($function, $items) ; map($binary, $items, $items) ; filter($test, $items)
        filter(None, $items) ; (v + $int for v in $items) ; (v - w for v, w in $pairs)
        reversed($dict.values()) ; iter($dict.values()) ; iter($list.pop, $int)
        itertools.chain($items, $items) ; itertools.chain.from_iterable($pairs)
        itertools.islice($items, $small) ; itertools.islice($items, $small, None, $small + 1)
        itertools.islice(itertools.count($number, $int), 4) ; itertools.repeat($int, $index)
        itertools.islice(itertools.cycle($items), 5) ; itertools.accumulate($items)
        itertools.accumulate($items, $binary, initial=$int) ; itertools.compress($items, $items)
        itertools.takewhile($test, $items) ; itertools.dropwhile($test, $items)
        itertools.filterfalse($test, $items) ; itertools.starmap($binary, $pairs)
        itertools.tee($items)[$flag] ; itertools.chain(*itertools.tee($items, $small))
        (v for v, _ in itertools.groupby($items))
    """,
    "pairs": """
        enumerate([5, 3]) ; enumerate($items) ; enumerate($items, start=$int) ; zip($items, $items)
        zip($items, $items, strict=True) ; zip(*[iter($items)] * 2) ; itertools.pairwise($items)
        zip($items, itertools.count($int)) ; itertools.product($range, $items)
        itertools.zip_longest($items, $items, fillvalue=$int) ; itertools.product($items, repeat=2)
        itertools.combinations($items, 2) ; itertools.permutations($range, 2)
        itertools.combinations_with_replacement($range, 2)
        ((v, sum(w)) for v, w in itertools.groupby($items, $function))
        ((v, len(list(w))) for v, w in list(itertools.groupby($items, key=$function)))
    """,
    "mutation": """
        $LIST.sort(key=$function, reverse=$flag) ; $LIST.insert($index, $int) ; $LIST.reverse()
        $LIST.extend(list($items)) ; $LIST.remove($int) ; $LIST[$bound:$bound:$stride] = $items
        del $LIST[$bound:$bound:$stride] ; $LIST[$index] += $int ; heapq.heapify($LIST)
        heapq.heappush($LIST, $int) ; $LIST.append($int) ; $LIST.clear() ; $LIST.__init__($tuple)
        $DICT.update(list($pairs), a=$int) ; $DICT[$key] = $int ; del $DICT[$key]
        $DICT[$key] = $DICT.pop($key) ; $DICT.update($dict) ; $DICT.clear()
        $SET.add($int) ; $SET.discard($int) ; $SET.intersection_update($range, $set)
        $SET.symmetric_difference_update($set) ; $SET.difference_update($list)
        $DEQUE.rotate($index) ; $DEQUE.extendleft(list($items)) ; $DEQUE.insert($index, $int)
        $DEQUE.appendleft($int) ; $DEQUE[$index] = $int ; $DEQUE.extend(list($items))
    """,
}

EXPRESSIONS: Grammar = {word: alternatives(table) for word, table in _TABLES.items()}

/* Stores a step's results. The first `groups` work-groups run map_group, from map_flat.cl or
 * map_rows.cl. With BORDERS, those after them copy `border` elements each. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void map(PARAMS, const sizes_t sizes) {
    const index_t group = (index_t)get_group_id(0);
#if BORDERS
    if (group >= sizes.groups) {
        const index_t first = (group - sizes.groups) * sizes.border;
        for (index_t i = get_local_id(0); i < sizes.border; i += GROUP)
            copy_borders(ARGS, first + i);
        return;
    }
#endif
    map_group(ARGS, sizes, sizes.backwards ? sizes.groups - 1 - group : group);
}
